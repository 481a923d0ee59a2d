// The files of a traced program's threads, separated by "===", through to every form of output.
#include "check/span.h"
#include "trace/latency.h"
#include "trace/mapping.h"
#include "trace/tally.h"
#include "trace/writer.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_STREAMS = 3 };

static const char HEADER[] =
    "typedef struct s { int m; float r; char *p; } s; enum e { OK, ONE, TWO, FOUR };"
    "enum e a(enum e kind, char letter, _Bool truth, double real, int flags);"
    "s *b_new(const char *text, int *out, char **name, float reals[2]);"
    "s c(s value, s **list, int count, void *data);"
    "void d_free(s *handle, ...);";
static const char MAPPING[] = "flags: {bits: ONE..FOUR}\n"
                              "functions:\n"
                              "  a: {flags: bits}\n"
                              "  b_new: {out: bits}\n"
                              "  c: {list: out(count), data: out bytes(count)}\n";

static const Tracer *shared_tracer(void)
{
    static Tracer tracer = {.shim_path = "/dev/null"};
    if (tracer.api)
        return &tracer;
    Api *api = tracer.api = api_new_take(tokens_read(HEADER, sizeof HEADER - 1, NULL),
                                         (const char *[]){"<input>", NULL});
    g_assert_true(mappings_apply(api, &(MappingText){"fuzz.yml", MAPPING}, 1, NULL, NULL));
    for (guint i = 0; i < api->constants->len; i++) {
        Constant *constant = api->constants->pdata[i];
        constant->is_known = true;
        constant->value = g_str_equal(constant->expression, "OK") ? 0 : 1 << i;
    }
    api_plan(api);
    for (guint i = 0; i < api->functions->len; i++)
        ((ApiFunction *)api->functions->pdata[i])->plan.is_wanted = true;
    return &tracer;
}

// The same records stand in the window and after it, so that the header may claim either.
static void add_stream(CallRecording *recording, Span bytes)
{
    g_autofree char *path =
        g_strdup_printf("%s/%u", recording->directory, recording->control->stream_count++);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    g_assert_true(pwrite(fd, bytes.start, span_length(bytes), 0) >= 0);
    g_assert_true(
        pwrite(fd, bytes.start, span_length(bytes), CALLS_WINDOW_END - sizeof(StreamHeader)) >= 0);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(CallRecording) recording = call_recording_new(shared_tracer(), NULL);
    Span rest = {(const char *)data, (const char *)data + size};
    for (int i = 0; i < MAX_STREAMS && !span_is_empty(rest); i++) {
        Span bytes = {rest.start, span_find(rest, "===")};
        add_stream(recording, bytes);
        rest.start = bytes.end;
        span_take(&rest, "===");
    }
    recording->start_ticks = 0;
    recording->ns_per_tick = 1;

    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    FILE *nowhere = fopen("/dev/null", "we");
    for (TraceFormat format = TRACE_TEXT; format <= TRACE_TIMELINE; format++)
        trace_write(recording, &(TraceStyle){format, true, true, true}, diagnostics, nowhere, "",
                    NULL);
    fclose(nowhere);

    g_autoptr(GArray) latencies = g_array_new(false, false, sizeof(Latency));
    latencies_measure(recording, latencies, NULL);
    g_autoptr(Run) run = run_new("fuzz");
    int64_t total = 0;
    calls_tally(recording, run_benchmark(run, "fuzz"), &total, NULL);
    return 0;
}
