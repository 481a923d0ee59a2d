#include "format/refusals.h"

#include "base/error.h"
#include "format/lines.h"

enum { BYTES_EXAMINED = 4096 };

typedef struct {
    const char *start;
    size_t start_length;
    const char *mark; // that must also be near the start, or NULL
    const char *description;
} Refusal;

#define STARTS(text) text, sizeof(text) - 1
#define VIA_PPROF "; convert it with `pprof -proto`"
#define UNPACK "; unpack it first"

static const Refusal REFUSALS[] = {
    {STARTS("\177ELF"), NULL, "a program or library; measure it with `tare run -- PROGRAM`"},
    {STARTS("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), NULL, "a gperftools CPU profile" VIA_PPROF},
    {STARTS("heap profile:"), NULL, "a heap profile in pprof's legacy text" VIA_PPROF},
    {STARTS("heap_v2/"), NULL, "a jemalloc heap profile; convert it with `jeprof --collapsed`"},
    {STARTS("goroutine profile:"), NULL, "a goroutine profile in pprof's legacy text" VIA_PPROF},
    {STARTS("--- "), "cycles/second", "a contention profile in pprof's legacy text" VIA_PPROF},
    {STARTS("go 1."), " trace", "a Go execution trace; convert it with `go tool trace -pprof`"},
    {STARTS("FLR\0"), NULL, "a Java Flight Recorder file; convert it to folded stacks or pprof"},
    {STARTS("gmon\1\0\0\0"), NULL, "gprof's gmon.out, which tare does not read"},
    {STARTS("desc:"), "\ntime_unit:", "a Massif heap profile, which tare does not read"},
    {STARTS("v8-version,"), NULL, "a V8 log; record with `node --cpu-prof` instead"},
    {STARTS("{"), "speedscope.app/file-format-schema",
     "a speedscope profile; open the file it was made from"},
    {STARTS("{"), "\"traceEvents\":", "a Chrome trace; record a .cpuprofile instead"},
    {STARTS("["), "\"ph\":", "a Chrome trace; record a .cpuprofile instead"},
    {STARTS("{"), "\"selfSize\":", "a V8 heap profile, which tare does not read"},
    {STARTS("{"), "\"node_fields\":", "a V8 heap snapshot, which tare does not read"},
    {STARTS("{"), "\"stackwalk\":", "a Firefox Profiler file, which tare does not read"},
    {STARTS("<"), "<svg", "an SVG picture; open the profile it was drawn from"},
    {STARTS("<"), "<html", "a web page; open the run or profile it was made from"},
    {STARTS("PK\3\4"), NULL, "a zip archive" UNPACK},
    {STARTS("BZh"), "1AY&SY", "compressed with bzip2" UNPACK},
    {STARTS("\3757zXZ\0"), NULL, "compressed with xz" UNPACK},
    {STARTS("\x28\xb5\x2f\xfd"), NULL, "compressed with Zstandard" UNPACK},
    {STARTS("\x1f\x8b"), NULL, "gzipped again and again" UNPACK},
    {STARTS("version https://git-lfs"), NULL, "a Git LFS pointer; run `git lfs pull`"},
};

bool refuse_known_format(const void *data, size_t size, GError **error)
{
    Span head = lines_over(data, MIN(size, BYTES_EXAMINED)).rest;
    for (const Refusal *refusal = REFUSALS; refusal < REFUSALS + G_N_ELEMENTS(REFUSALS); refusal++)
        if (span_length(head) >= refusal->start_length &&
            memcmp(head.at, refusal->start, refusal->start_length) == 0 &&
            (!refusal->mark || span_contains(head, refusal->mark)))
            return fail(error, TARE_ERROR_BAD_DATA, "this is %s", refusal->description);
    return true;
}
