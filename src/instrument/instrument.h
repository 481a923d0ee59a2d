// How a benchmark is measured: counted, timed, sampled, its allocations or calls recorded.
//
// An instrument attaches to a trial, and afterwards gives an observation of each window that the
// harness found in it. It knows no harness and writes into no run. One instrument serves one
// benchmark, or the benchmarks that run together, on all sides, so what it learns on one side holds
// for all: if one needs Callgrind, it calls the trial void and every side is counted again by that.
#pragma once

#include "trial/trial.h"

typedef enum { ENGINE_AUTO, ENGINE_NATIVE, ENGINE_CALLGRIND } Engine;

// What holds for all of one invocation.
typedef struct {
    Engine engine;
    const char *cpu_profile;     // NULL for the default
    const char *cache_directory; // for what is worth keeping between invocations
    const char *secret_path;     // of the store's secret, which seeds counted programs
} InstrumentSettings;

typedef struct {
    const InstrumentSettings *settings;
    const Spec *spec;
    Mode mode;
    size_t side_count;
    const char *head_root;
    Diagnostics *diagnostics;
} InstrumentOptions;

typedef enum {
    SERVICE_UNSEEN,  // it runs as it is, and is not measured
    SERVICE_WATCHED, // it runs as it is, and is measured from outside
    SERVICE_WRAPPED, // it is started under the instrument for each trial
} ServiceUse;

typedef struct Instrument Instrument;
struct Instrument {
    Mode mode;
    Marking marking;
    bool clock_is_virtual;
    bool clock_tells_all;
    bool is_easily_disturbed; // so a run that is also watched for the files it leaves is lost
    bool ignores_load;        // so the sides may run at once, to save time
    bool needs_own_process;   // it cannot tell apart the benchmarks of one trial
    ServiceUse service_use;

    // Each fails only for what must stop tare. Any may be NULL.
    bool (*attach)(Instrument *instrument, Trial *trial, GError **error);
    // Once all of a round's trials are attached, in the order in which they will start.
    void (*begin_round)(Instrument *instrument, Trial *const *trials, size_t count);
    // In place of trials_run().
    bool (*run)(Instrument *instrument, Trial *const *trials, size_t count, GError **error);
    bool (*collect)(Instrument *instrument, Trial *trial, GError **error);
    bool (*observe)(Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, GError **error);
    // For profiles that add up over rounds: one for each side, or NULL, for one iteration. Where
    // `cpu_ns` has every side's CPU time, samples give only the shares of it, so that a change in
    // the machine's speed is blamed on no function.
    void (*gather)(Instrument *instrument, const char *name, bool of_service, const double *cpu_ns,
                   Profile **profiles);
    // What it holds, but not itself.
    void (*free)(Instrument *instrument);
};

// The one that measures the options' mode.
Instrument *instrument_new(const InstrumentOptions *options, GError **error);
void instrument_free(Instrument *instrument);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instrument, instrument_free)

Instrument *counter_new(const InstrumentOptions *options, GError **error); // also cycles and cache
Instrument *clock_new(const InstrumentOptions *options, GError **error);
Instrument *heap_new(const InstrumentOptions *options, GError **error);
Instrument *calls_new(const InstrumentOptions *options, GError **error);
Instrument *size_new(const InstrumentOptions *options, GError **error);
// It explains times. `cpu_ns` is what one trial is expected to take, or 0. NULL, with a diagnostic,
// where this process may not sample.
Instrument *profiler_new(const InstrumentOptions *options, double cpu_ns);
// It observes nothing, and has programs name their benchmarks.
Instrument *listener_new(void);
