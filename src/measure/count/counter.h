// Counts the instructions of commands, on tare's own engine or on Callgrind, whole or by region.
#pragma once

#include "measure/job.h"

// Callgrind's events, in its order. The instructions mode fills in only the first.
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
    EVENT_COUNT,
} Event;

// What was counted up to one DUMP_STATS or DUMP_STATS_AT request, in all threads, and in the child
// processes that were started meanwhile. What follows the last request is in no region.
typedef struct {
    char *name; // the request's text, which may repeat or be "Metadata: ..."; "" if it had none
    int64_t events[EVENT_COUNT];
    GPtrArray *parts;     // the engine's own notes on where the details are
    const char *unsteady; // why another run may count differently, such as "threads"; or NULL
} Region;

typedef struct CountSource CountSource;

// One run of one command.
typedef struct {
    GError *failure;    // TARE_ERROR_FAILED or _TIMEOUT; the regions before it still stand
    GPtrArray *regions; // of Region, in order; a command counted whole has one unless it failed
    const char *engine; // for Metric
    char *conditions;   // likewise
    // By region: what a process that asked for regions counted after its last one.
    int64_t undumped_instructions;
    // Set by counts_profile(): the cost that it found in generated code that has no name.
    int64_t unnamed_instructions;
    CountSource *source;
} Counts;

void counts_free(Counts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counts, counts_free)

typedef struct {
    Job *job;        // for the CPU profile, the sides' roots, diagnostics and progress
    Mode mode;       // MODE_INSTRUCTIONS or MODE_CACHE
    Engine engine;   // becomes ENGINE_CALLGRIND on falling back, so that later runs stay there
    bool by_region;  // client requests delimit what is counted, and counting starts switched off
    bool starts_on;  // by region, but for programs that never ask for START_INSTRUMENTATION
    bool call_graph; // needed for counts_profile()
    // Asks Node, Python and the JVM to name their generated code. That changes every count a
    // little, so such a run is for its profile only. Maps written unasked are read in any case.
    // All are removed with the Counts.
    bool names_generated_code;
    bool in_turn;                    // set once the sides turn out not to bear running at once
    const char *const *skip_objects; // globs, or NULL; the program's own requests add to them
} Counter;

// For whole commands, without the call graph, with the job's skipped objects. The engine is the one
// that has counted this entry already, if one has, and otherwise the job's.
Counter counter_for(Job *job, Mode mode);

// Runs each side's command once, all on one engine, and at the same time where that is safe. A side
// whose command is NULL is left out and its result is NULL. The arrays have job->side_count
// members. Fails only for what must stop tare; after falling back, the commands have started twice.
bool counter_run(Counter *counter, const Command *const *commands, Counts **results,
                 GError **error);

// Where a region's cost went, with names, through inlining, less the skipped objects. The cost is
// the region's whole, not divided by any iterations.
Profile *counts_profile(Counts *counts, const Region *region, GError **error);

// Adds `region`, divided by `iterations`, as one more round of the mode's metrics of
// job_benchmark(job, side, name). They are SAMPLING_EXACT until a region is unsteady or two rounds
// differ. Rounds that another engine counted are dropped.
void counter_add_round(const Counter *counter, size_t side, const char *name, const Counts *counts,
                       const Region *region, double iterations);
// After the last round. Callgrind fixes neither randomness nor clocks, so a count of its that no
// other run has confirmed is not called exact.
void counter_end_rounds(const Counter *counter, const char *name);
