// What one counted run leaves behind, and what the two engines each do to produce and read it.
#pragma once

#include "counter/record.h"
#include "instrument/instrument.h"
#include "symbol/jit_files.h"

// The simulated caches: bytes, ways, bytes in a line.
#define CACHE_L1 "32768,8,64"
#define CACHE_LL "8388608,16,64"

// Callgrind's events, in its order, and then the engine's. The instructions mode fills in only the
// first.
typedef enum {
    EVENT_INSTRUCTIONS,
    EVENT_DATA_READS,
    EVENT_DATA_WRITES,
    EVENT_L1_INSTRUCTION_MISSES,
    EVENT_L1_READ_MISSES,
    EVENT_L1_WRITE_MISSES,
    EVENT_LL_INSTRUCTION_MISSES,
    EVENT_LL_READ_MISSES,
    EVENT_LL_WRITE_MISSES,
    EVENT_MODELLED, // plus a RecordEvent other than the first
    EVENT_COUNT = EVENT_MODELLED + RECORD_EVENTS,
} Event;

// What was counted up to one DUMP_STATS or DUMP_STATS_AT request, in all threads, and in the child
// processes that were started meanwhile. What follows the last request is in no region.
typedef struct {
    char *name; // the request's text, which may repeat or be "Metadata: ..."; "" if it had none
    int64_t events[EVENT_COUNT];
    GPtrArray *parts; // the engine's own notes on where the details are
    bool drew_random_bytes;
    const char *unsteady; // why another run may count differently, such as "threads"; or NULL
} Region;

// A stretch of one process's output.
typedef struct {
    char *path;
    pid_t pid;
    size_t start, end; // in a record; a dump of Callgrind's is one part
} Part;

typedef enum {
    EXTENT_WHOLE,   // the whole command is one region
    EXTENT_REGIONS, // client requests delimit what is counted
    EXTENT_MARKED,  // what ran between two marks that tare set is one region
} Extent;

typedef struct {
    Engine engine; // never ENGINE_AUTO
    Mode mode;
    Extent extent;
    const char *name; // of the entry, for diagnostics
    const char *root;
    Diagnostics *diagnostics;
    ScratchDirectory *directory;
    GPtrArray *skip_objects;    // of globs
    GHashTable *module_offsets; // a record's path to a GArray of size_t: where its modules are
    JitFiles *jit_files;
    ModuleSet *modules; // opened for the first profile
    char *refusal;      // why our engine gave up, as a clause
    char *unreadable;   // the binary whose debug information made Valgrind give up
} CountSource;

// One run of one command.
typedef struct {
    GError *failure;    // the trial's, while the run is read; the regions before it still stand
    GPtrArray *regions; // of Region, in order
    char *conditions;   // for Metric
    char *hidden_extensions; // as in a RecordHeader, if a library asked for them; or NULL
    // By region: what a process that asked for regions counted after its last one.
    int64_t undumped_instructions;
    // Set by counts_profile(): the cost that it found in or under generated code with no name.
    int64_t unnamed_instructions;
    bool may_fill_time; // a process may have worked until the clock said stop
    uint64_t clock_reads;
    CountSource *source;
} Counts;

Counts *counts_new(const Trial *trial, Mode mode, Engine engine, GError **error);
void counts_free(Counts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counts, counts_free)

// Where a region's cost went, with names, through inlining, less the skipped objects. The cost is
// the region's whole, not divided by any iterations.
Profile *counts_profile(Counts *counts, const Region *region, GError **error);
// The paths of the files in its directory, with the numbers in their names in order.
GPtrArray *source_list_files(const CountSource *source, GError **error);

Region *region_new(const char *name);
void region_free(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)
void region_add_part(Region *region, const Part *part, const int64_t events[EVENT_COUNT]);
// Warns that a process took some of its count with it, which leaves `region` inexact.
void region_lose_process(Region *region, const CountSource *source);

// Each engine wraps a trial's command so that it writes to the directory of `counts`, reads that
// directory once the command has ended, and makes profiles from it.

bool native_is_installed(void);
bool native_has_room(const Trial *trial);
bool native_prepare(Counts *counts, Trial *trial, const InstrumentSettings *settings,
                    GError **error);
// Ends the present part in every process of a run that is under way.
bool native_mark(const Counts *counts, GError **error);
bool native_collect(Counts *counts, GError **error);
Profile *native_profile(Counts *counts, const Region *region, GError **error);

// `unreadable` lists the binaries to run from copies without debug information.
bool callgrind_prepare(Counts *counts, Trial *trial, const GPtrArray *unreadable, GError **error);
bool callgrind_collect(Counts *counts, GError **error);
Profile *callgrind_profile(Counts *counts, const Region *region, GError **error);
