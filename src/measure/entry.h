// One entry of the plan while it is measured: set up on every side, with its results so far.
#pragma once

#include "harness/harness.h"
#include "measure/measure.h"
#include "workspace/stage.h"

// The diagnostic for a benchmark that a revision is too old for.
#define NEW_BENCHMARK "new-benchmark"

typedef struct {
    const Plan *plan;
    const Spec *spec;
    size_t position; // in the plan
    size_t side_count;
    const Side *sides[MOST_SIDES];
    Stage stages[MOST_SIDES];
    bool has_failed[MOST_SIDES]; // as a whole, so that it is measured there no further
    // Its results gather in runs of their own, so that a suite cannot touch another entry's.
    Run *runs[MOST_SIDES];
    Diagnostics *diagnostics;
    int64_t start_us;

    const Harness *harness;
    Suite suite;
    Spec for_one;     // see entry_spec_for_one()
    int64_t spare_us; // once that is set: as in ScheduleOptions
    bool is_listed[MOST_SIDES];
    GHashTable *unlisted_names; // that any side has reported

    bool is_warm; // its first rounds have been watched for the files that they leave
    unsigned warm_ups;
    int64_t date_us;
    char *no_duets_because; // why its sides must never run at once, or NULL

    OutputDigest *digests[MOST_SIDES];
    size_t real_outputs; // rounds whose output was seen outside the engine's fixed world
} Entry;

// Whether --filter and --shard may leave anything of it. A filter also looks inside `run:`.
bool entry_is_wanted(const Plan *plan, const Spec *spec, const GPtrArray *sides,
                     const CommandSide *commands);
// `sides` is of Side. `commands` replace the entry's own, unless that is NULL.
Entry *entry_new(const Plan *plan, size_t position, const GPtrArray *sides,
                 const CommandSide *commands, Diagnostics *diagnostics, GError **error);
// Stops its services and runs its teardowns, if handing over has not.
void entry_free(Entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

// Does the same, and moves its results to the record's runs.
void entry_hand_over(Entry *entry, Record *record);

InstrumentOptions entry_instrument_options(const Entry *entry, Mode mode);
// Whether it is one benchmark, measured as a whole process.
bool entry_is_command(const Entry *entry);
// Whether --filter and --shard leave one of its benchmarks to this invocation.
bool entry_selects(const Entry *entry, const char *name);
// The spec by which each of its benchmarks is timed, with that benchmark's share of the budget.
const Spec *entry_spec_for_one(Entry *entry);
// A side's result, added if it is new.
Benchmark *entry_result(Entry *entry, size_t side, const char *name);
// Whether neither the entry nor that benchmark has failed on that side.
bool entry_is_sound(const Entry *entry, size_t side, const char *name);
// If `cause` is the user's program failing or timing out, records that against the benchmark, or
// with NULL the entry, and returns true. Any other error is copied to `error`.
bool entry_fail(Entry *entry, size_t side, const char *name, const GError *cause, GError **error);
// Notes what the side has printed since this was last called.
void entry_note_output(Entry *entry, size_t side);
// A few words for the terminal's progress line, such as "pair 12".
void entry_progress(const Entry *entry, const char *format, ...) G_GNUC_PRINTF(2, 3);
