// One entry of the plan, ready to be measured on one side or two, and the seam to the back ends.
#pragma once

#include "base/command.h"
#include "base/diagnostics.h"
#include "model/run.h"
#include "model/spec.h"

typedef enum { ENGINE_AUTO, ENGINE_NATIVE, ENGINE_CALLGRIND } Engine;
enum { MAX_SIDES = 2 };

// Which benchmarks this invocation measures.
typedef struct Selection Selection;

typedef struct {
    Command *command; // with the fixed environment; its service, if any, is up
    const char *root; // of the side's tree: source files under it are named relative to it
    Run *run;         // receives the results
} JobSide;

typedef struct {
    const Spec *spec;
    JobSide sides[MAX_SIDES]; // base then head, or the only one
    size_t side_count;
    Engine engine;
    const char *cpu_profile;     // NULL for the default
    bool wants_profile;          // `run --profile`: explain() follows for every benchmark
    size_t family_size;          // entries timed in the whole plan, on all shards
    const char *cache_directory; // for what is worth keeping between invocations
    const Selection *selection;
    Diagnostics *diagnostics;
    void (*show_progress)(const char *activity);
    const char *position; // in the plan, such as "[2/5] "
    Mode mode;            // being measured now
    void *state;          // a back end's own, kept from one call to the next
    GDestroyNotify free_state;
} Job;

// A back end measures both sides itself, since they must be treated alike or interleaved. When the
// user's program fails it calls job_fail() and goes on with the other side. It returns false only
// for what must stop tare: an interruption, a missing tool, `--engine native` refusing.
typedef struct {
    // Adds the mode's metrics to job_benchmark() of each side.
    bool (*measure)(Job *job, Mode mode, GError **error);
    // Adds profiles[mode], on each side, to the benchmarks in `names`: those that changed. It is
    // not asked for those that have one already. NULL if the mode has no profile.
    bool (*explain)(Job *job, Mode mode, const char *const *names, GError **error);
    // For suites: appends the benchmarks' names without measuring, if the program can tell them.
    bool (*list)(Job *job, GPtrArray *names, GError **error);
} Backend;

// Each measures whole commands, except the last, which takes suites in any mode.
extern const Backend BACKEND_COUNT; // instructions and cache
extern const Backend BACKEND_TIME;
extern const Backend BACKEND_MEMORY;
extern const Backend BACKEND_CALLS;
extern const Backend BACKEND_SUITE;

// A side's result, added if new. `name` is NULL for the entry itself, or a name from a suite.
Benchmark *job_benchmark(Job *job, size_t side, const char *name);
// A new metric of that result, with the threshold that the user set for it.
Metric *job_add_metric(Job *job, size_t side, const char *name, const char *metric,
                       const char *unit, Mode mode, Sampling sampling);

// If `cause` is the user's program failing or timing out, records that against the result and
// returns true. Any other error moves to `error`. Takes `cause` in both cases.
bool job_fail(Job *job, size_t side, const char *name, GError **cause, GError **error);
// False once the entry itself has failed on that side: measure it no further.
bool job_side_is_sound(const Job *job, size_t side);

// Whether --filter and --shard leave a suite's benchmark to this invocation.
bool job_selects(const Job *job, const char *name);
// A few words for the terminal's progress line, such as "pair 12".
void job_progress(const Job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
