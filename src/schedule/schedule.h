// How often a benchmark is run, and in what order.
//
// A schedule is given the observations so far, and says which round comes next. It starts no
// process and knows no harness or instrument, so each is tested with made-up observations. When it
// wants no more, it turns what it was given into the benchmark's metrics.
//
// One trial may hold many benchmarks, and one benchmark may have several schedules. The loop takes
// a round while any wants one and gives it to all, so a schedule must bear rounds that it did not
// ask for.
#pragma once

#include "model/record.h"
#include "model/spec.h"
#include "schedule/observation.h"

// The luck that a counted program meets. Each part is 0 in the usual world.
typedef struct {
    unsigned random; // which random bytes it draws
    unsigned layout; // where its image, stack and heap lie
    unsigned clock;  // 1 for a clock that runs four times as fast
} World;

typedef enum {
    DETAIL_TOTALS,
    DETAIL_PROFILE,
    // Runtimes are also asked to name their generated code, which changes what they cost.
    DETAIL_NAMED_PROFILE,
} Detail;

// One trial on each of some sides.
typedef struct {
    Turn turn; // the loop leaves out the sides that have failed
    World world;
    Detail detail;
    bool is_optional; // the benchmark has been measured, so a failure costs only this round
} Round;

typedef struct Schedule Schedule;
struct Schedule {
    // False if it wants no more.
    bool (*next)(Schedule *schedule, Round *round);
    // `seen` is indexed by side, and NULL for one that has failed or lacks the benchmark.
    void (*add)(Schedule *schedule, const Round *round, const Observation *const *seen);
    // Each of these two may be NULL. `reason` follows "because".
    void (*forbid_duets)(Schedule *schedule, const char *reason);
    void (*finish)(Schedule *schedule, Benchmark *const *results);
    void (*free)(Schedule *schedule);
};

// What every schedule is told.
typedef struct {
    const Spec *spec;
    size_t side_count;
    size_t family_size;                 // benchmarks that share the chance of a false alarm
    const Benchmark *known[MOST_SIDES]; // what earlier modes found; each may be NULL
    bool shares_directory;              // the sides run in one
    bool warms_itself;                  // its harness does, so that no round need be thrown away
    // Its trials hold other benchmarks too, so the budget is spent by the observations' durations.
    bool shares_trials;
    // What is left of the time by which the budgets of one suite may stretch in all; or NULL.
    int64_t *spare_us;
    // For a simulated machine: the time that has passed, and the seed of the sides' order.
    const int64_t *clock_us;
    uint32_t seed;
} ScheduleOptions;

// The most that a default budget for timing stretches to, unless that holds fewer turns than this.
enum { TIMED_CAP_BUDGETS = 12, TIMED_CAP_TURNS = 4 };

// Counts: once if that settles it, and in several worlds if the sides differ. See repeat.c.
Schedule *schedule_repeat(const ScheduleOptions *options);
// Times: pairs in turn or duets, until the verdict is settled. See timed.c.
Schedule *schedule_timed(const ScheduleOptions *options);
// The values that a benchmark observed itself: pairs in turn, until the gated ones are settled.
Schedule *schedule_values(const ScheduleOptions *options);
// An exact profile: one round, and another if it lacks names. Unless the first `also_measures`, a
// failure fails no benchmark.
Schedule *schedule_profile(const ScheduleOptions *options, bool also_measures);
// A sampled profile: until there are enough samples or the budget is spent.
Schedule *schedule_samples(const ScheduleOptions *options, int64_t budget_ms);
// One optional round, for what the loop itself notes of it.
Schedule *schedule_once(const ScheduleOptions *options);

void schedule_free(Schedule *schedule);
// Every side, one after the other, and backwards if `number` is odd so that drift favours none.
Round round_in_turn(size_t side_count, size_t number);
// How many samples a profile should rest on. A difference needs many more than one profile does.
size_t samples_wanted(size_t side_count);
