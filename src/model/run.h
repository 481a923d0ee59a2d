// The results of measuring one state of the code on one machine.
#pragma once

#include "base/diagnostics.h"
#include "model/limit.h"
#include "model/metric.h"
#include "model/profile.h"

typedef enum { STATUS_OK, STATUS_FAILED, STATUS_TIMEOUT } Status;

typedef struct {
    double low, high;
    int64_t count;
} Bucket;

// The numbers that a benchmark recorded under one id. What is judged goes into metrics.
typedef struct {
    char *id;
    char *unit;
    int64_t count;
    double minimum, maximum;
    GArray *buckets; // of Bucket, ascending
} Observed;

void observed_free(void *pointer);

// How often a traced function was called or, with `parameter`, called with `value` for it.
typedef struct {
    char *function;
    char *parameter; // or NULL
    char *value;     // or NULL
    int64_t count;
    char *caller; // the function that made these calls, or NULL
    char *file;   // where it made them, or NULL
    int64_t line; // or 0
} CallTally;

// What a command wrote to standard output.
typedef struct {
    char *digest; // NULL if it was not looked at
    int64_t bytes;
    bool is_steady; // every run wrote the same
} Printed;

typedef struct {
    char *name;
    char *suite; // the name of the tare.yml entry that reported it, or NULL
    Status status;
    char *failure;      // unless STATUS_OK: one line of cause, then the last output
    bool gate;          // false: reported, but never fails the run
    GStrv gate_metrics; // if there are any, they alone fail the gate, whatever the clock says
    GPtrArray *limits;  // of Limit
    bool same_output;   // it fails if the sides print different things
    Printed output;
    bool times_itself;   // it runs until the clock says stop, so its whole cost says nothing
    char *accepted;      // in format 1, which has no trailers: who accepted its regression; or NULL
    int64_t position;    // of its entry in the plan, so that merged shards keep the order
    int64_t duration_ms; // that measuring it took, for balancing shards
    GPtrArray *metrics;  // of Metric
    Profile *profiles[MODE_COUNT]; // owned, or NULL; in absolute cost per iteration or per run
    Profile *service_profiles[MODE_COUNT]; // likewise, of its service
    GPtrArray *observed;                   // of Observed
    GPtrArray *calls;                      // of CallTally
    GPtrArray *notes;                      // of char *: sentences about how it was measured
} Benchmark;

// A commit's declaration that some regression is intended: see compare/acceptance.h.
typedef struct {
    char *commit;
    char *text;
} Trailer;

typedef struct {
    int64_t id;            // in the store, or 0
    int64_t time;          // Unix seconds
    char *commit;          // the full hash, or NULL
    bool dirty;            // the work tree, with changes on top of `commit`
    char *label;           // what the user called it: "main", "work tree", a command, a file
    char *source;          // "tare", or the other tool that measured it
    char *session;         // equal in runs that were measured side by side, or NULL
    GTree *environment;    // name to value: "cpu", "libc", ...
    GPtrArray *benchmarks; // of Benchmark, in order of first mention
    GHashTable *by_name;
    Diagnostics *diagnostics;
    GPtrArray *trailers; // of Trailer: from the commits between the baseline and this side
    // From the repository, for reports. Either may be NULL, and the store keeps neither.
    struct Edits *edits; // how its source files differ from those of the run it is compared with
    GHashTable *sources; // path to GStrv: the lines of the files that its profiles name
} Run;

Run *run_new(const char *source);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

Benchmark *run_find(const Run *run, const char *name);
// The benchmark of that name, added if it is new.
Benchmark *run_benchmark(Run *run, const char *name);
void run_remove(Run *run, const char *name);
void run_remove_where(Run *run, bool (*unwanted)(const Benchmark *benchmark, const void *data),
                      const void *data);
// False if the name is taken.
bool run_rename(Run *run, Benchmark *benchmark, const char *name);
// Moves every benchmark of `from`, none of whose names `into` may have.
void run_move_benchmarks(Run *into, Run *from);
void run_set_environment(Run *run, const char *name, const char *value);
Trailer *run_add_trailer(Run *run, const char *commit, const char *text);

Metric *benchmark_metric(const Benchmark *benchmark, const char *name);
// Replaces any metric of the same name, and returns `metric`.
Metric *benchmark_take_metric(Benchmark *benchmark, Metric *metric);
// That of its first mode that has one, or NULL.
const Profile *benchmark_first_profile(const Benchmark *benchmark);
void benchmark_take_profile(Benchmark *benchmark, Mode mode, Profile *profile);
// For code that treats all its profiles alike: its own in each mode, then its service's.
enum { PROFILE_SLOTS = 2 * MODE_COUNT };
Profile **benchmark_profile_slot(const Benchmark *benchmark, size_t slot);
// The mode's name, after "service." for a service's.
const char *profile_slot_name(size_t slot);

Observed *benchmark_add_observed(Benchmark *benchmark, const char *id, const char *unit);
void benchmark_add_calls(Benchmark *benchmark, const char *function, const char *parameter,
                         const char *value, int64_t count);
// A note that it has already is not repeated.
void benchmark_note(Benchmark *benchmark, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Marks it failed or timed out, by the error's code. The first failure stands.
void benchmark_fail(Benchmark *benchmark, const GError *cause);

// "ok", "failed", "timeout".
const char *status_name(Status status);
