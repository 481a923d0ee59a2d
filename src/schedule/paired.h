// The schedule for timing one benchmark on any number of sides: which turn to take next, and when
// to stop. It starts no process, so it is tested with a simulated machine.
//
// Timing one side and then another mostly measures what the machine did in between. So every turn
// runs every side, in random order, and only runs of one turn are compared. A benchmark that
// computes in one thread mostly gets duets, where the sides run at once on one core and meet the
// same neighbours; any other runs in turn (traits.h). Timing stops when every side's verdict is
// settled, by the rule that the report will use (compare/speed.h), or when the budget is spent. A
// budget that the user did not set stretches while a verdict is in grave doubt.
//
//     while (paired_next(schedule, &turn))
//         run the turn; paired_drop_side() each that failed; paired_add()
//     paired_finish() each side
#pragma once

#include "model/spec.h"
#include "schedule/turn.h"

typedef struct Paired Paired;

typedef struct {
    const Spec *spec; // for its budget, pairing, thresholds and service; must outlive the schedule
    size_t side_count;
    size_t family_size; // benchmarks that share the chance of a false alarm; 0 for 1
    // Why the sides cannot run at once, to follow "because"; NULL if they may.
    const char *no_duets_because;
    bool shares_directory; // two sides do
    // A timing is the mean of a harness's iterations, not a whole process: no turn is a warm-up.
    bool warms_itself;
    size_t fewest_turns; // that are taken whatever the budget says; 0 for 1
    // What each side has so far, or NULL. Counts that the clock contradicts earn more turns.
    const Benchmark *results[MOST_SIDES];
    const int64_t *clock_us; // what the budget is charged by; NULL for the real clock
    uint32_t seed;           // of the order; 0 for a fresh one
} PairedOptions;

// The most that a default budget stretches to, unless that holds fewer than PAIRED_CAP_TURNS.
enum { PAIRED_CAP_BUDGETS = 12, PAIRED_CAP_TURNS = 4 };

// The budget starts now. A default one is for two sides, and grows in proportion for more.
Paired *paired_new(const PairedOptions *options);
void paired_free(Paired *paired);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paired, paired_free)

// False when timing is over. Nothing is lost if the turn is not taken, or another is.
bool paired_next(Paired *paired, Turn *turn);
// `timings` is indexed by side, and is read for the sides that have not been dropped.
void paired_add(Paired *paired, const Turn *turn, const Timing *timings);

// A turn of that kind, outside the schedule: to examine a failure, or to observe other values.
Turn paired_extra_turn(Paired *paired, Sampling sampling);
// Whether the budget holds another turn.
bool paired_has_time(const Paired *paired);

// Goes on without that side, which has failed or lacks the benchmark. It may be dropped again.
void paired_drop_side(Paired *paired, size_t side);
// Drops the duets so far and asks for no more. `reason` is as `no_duets_because`.
void paired_forbid_duets(Paired *paired, const char *reason);

// Gives that side's result the clocks and peak RSS that its timings held, and a note on the method.
// A side that was dropped gets nothing.
void paired_finish(const Paired *paired, size_t side, Benchmark *into);
