// How often to time, and in what order.
//
// Timing one side and then another mostly measures what the machine did in between. So every turn
// runs every side, in random order, and only runs of one turn are compared. A benchmark that
// computes in one thread mostly gets duets, where the sides run at once on one core and meet the
// same neighbours; any other runs in turn (method.h). Timing stops when every side's verdict is
// settled, by the rule that the report will use (compare/speed.h), or when the budget is spent. A
// budget that the user did not set stretches while a verdict is in grave doubt.
#include "schedule/budget.h"
#include "schedule/method.h"

#include <sched.h>

enum {
    // With room for fewer turns than this, the first is too dear to throw away.
    FEWEST_TURNS_AFTER_WARM_UP = 6,
    // A harness that runs all its benchmarks at once decides how long that takes, and fewer pairs
    // give no useful interval.
    FEWEST_SHARED_TURNS = 3,
};
// The budget stretches in stages, each this many times what has been spent.
static const double STAGE_GROWTH = 1.5;
// Each stage's end is one more look at the same pairs, so it has this much of the error rate.
static const double STAGE_SHARE = 0.1;

typedef struct {
    Schedule schedule;
    Method method;
    GRand *random;
    Turn drawn[2]; // in turn and as a duet: the last, until its opposite has been given
    double bytes[MOST_SIDES], items[MOST_SIDES];

    int64_t budget_us, cap_us;
    int64_t start_us, observed_us; // of the real clock; and the observations' durations
    int64_t turns, turn_end_us, last_turn_us;
    int owed_turns; // whatever is left of the budget
    bool is_stretched, is_settled;
} Timed;

static int64_t spent_us(const Timed *timed)
{
    const ScheduleOptions *options = &timed->method.options;
    if (options->clock_us)
        return *options->clock_us;
    return options->shares_trials ? timed->observed_us : g_get_monotonic_time() - timed->start_us;
}

// How many more turns that budget is likely to hold. There has been one.
static int64_t turns_left(const Timed *timed, int64_t budget_us)
{
    int64_t spent = spent_us(timed);
    return MAX(budget_us - spent, 0) / (MAX(timed->last_turn_us, spent / timed->turns) + 1);
}

static bool stretch(Timed *timed)
{
    Method *method = &timed->method;
    const Benchmark *baseline = method->options.known[method->timed.sides[0]];
    if (method->options.spare_us && *method->options.spare_us <= 0)
        timed->cap_us = 0;
    if (method->options.spec->budget_is_set || (baseline && baseline->times_itself) ||
        (turns_left(timed, timed->cap_us) == 0 && timed->turns >= TIMED_CAP_TURNS) ||
        method_doubt(method) != DOUBT_GRAVE)
        return false;
    timed->budget_us = MIN(timed->cap_us, (int64_t)((double)spent_us(timed) * STAGE_GROWTH));
    if (!timed->is_stretched) {
        timed->is_stretched = true;
        method->error_rate *= STAGE_SHARE;
        method_review(method);
    }
    timed->owed_turns = 1;
    return true;
}

// The next turn of the same kind has the opposite order, so that an advantage of going first cannot
// pass for a change.
static Turn draw(Timed *timed, Sampling sampling)
{
    const SideList *sides = &timed->method.timed;
    // The scheduler has just woken tare on a core that it may use, and an idle one if there is one.
    // So duets move away from busy cores, and from those of another tare.
    Turn turn = {sampling, .side_count = sides->count,
                 .core = sampling == SAMPLING_DUET ? sched_getcpu() : -1};
    Turn *drawn = &timed->drawn[sampling == SAMPLING_DUET];
    // Sides only ever leave, so an equal count means the same sides.
    if (drawn->side_count == sides->count) {
        for (size_t i = 0; i < sides->count; i++)
            turn.order[i] = drawn->order[sides->count - 1 - i];
        drawn->side_count = 0;
        return turn;
    }
    for (size_t i = 0; i < sides->count; i++) {
        size_t place = (size_t)g_rand_int_range(timed->random, 0, (int)i + 1);
        turn.order[i] = turn.order[place];
        turn.order[place] = sides->sides[i];
    }
    return *drawn = turn;
}

static bool next(Schedule *schedule, Round *round)
{
    Timed *timed = (Timed *)schedule;
    if (timed->method.timed.count == 0 || timed->is_settled ||
        (timed->owed_turns <= 0 && turns_left(timed, timed->budget_us) == 0 && !stretch(timed)))
        return false;
    *round = (Round){draw(timed, method_next_sampling(&timed->method))};
    return true;
}

static void add(Schedule *schedule, const Round *round, const Observation *const *seen)
{
    Timed *timed = (Timed *)schedule;
    Method *method = &timed->method;
    Timing timings[MOST_SIDES] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < method->timed.count; i++) {
        size_t side = method->timed.sides[i];
        if (!seen[side])
            continue;
        method->timed.sides[kept++] = side;
        timings[side] = seen[side]->timing;
        timed->bytes[side] = seen[side]->bytes;
        timed->items[side] = seen[side]->items;
        timed->observed_us += seen[side]->duration_ms * 1000 + 500;
    }
    if (kept == 1 && method->timed.count > 1)
        method->wall.settled = method->cpu.settled = timed->is_settled = false;
    method->timed.count = kept;
    // The sides of a duet that one left early did not meet the same machine.
    Sampling sampling = round->turn.sampling;
    if (kept == 0 || (sampling == SAMPLING_DUET && (kept < round->turn.side_count || kept == 1)))
        return;

    timed->turns++;
    timed->last_turn_us = spent_us(timed) - timed->turn_end_us;
    timed->turn_end_us += timed->last_turn_us;
    if (timed->is_stretched && method->options.spare_us)
        *method->options.spare_us -= timed->last_turn_us;
    if (timed->turns == 1 && !method->options.warms_itself &&
        turns_left(timed, timed->budget_us) >= FEWEST_TURNS_AFTER_WARM_UP) {
        method_learn(method, sampling, timings);
    } else if (!timed->is_settled) {
        timed->owed_turns--;
        method_add(method, sampling, timings);
        timed->is_settled = method_is_settled(method);
    }
}

static void forbid_duets(Schedule *schedule, const char *reason)
{
    method_forbid_duets(&((Timed *)schedule)->method, reason);
    ((Timed *)schedule)->is_settled = false;
}

static void add_rate(const Spec *spec, Benchmark *benchmark, const char *name, double amount)
{
    const Metric *wall = benchmark_metric(benchmark, METRIC_WALL_TIME);
    if (!wall || amount == 0)
        return;
    Metric *rate = benchmark_take_metric(benchmark, spec_new_metric(spec, name, wall->sampling));
    rate->error_rate = wall->error_rate;
    for (size_t i = 0; i < wall->rounds->len; i++)
        metric_add_round(rate, amount * 1e9 / g_array_index(wall->rounds, double, i));
}

static void finish(Schedule *schedule, Benchmark *const *results)
{
    const Timed *timed = (Timed *)schedule;
    const Method *method = &timed->method;
    for (size_t i = 0; i < method->timed.count; i++) {
        size_t side = method->timed.sides[i];
        if (!results[side])
            continue;
        method_hand_over(method, side, (spent_us(timed) + 999) / 1000, results[side]);
        add_rate(method->options.spec, results[side], "bytes_per_second", timed->bytes[side]);
        add_rate(method->options.spec, results[side], "items_per_second", timed->items[side]);
    }
}

static void timed_free(Schedule *schedule)
{
    method_clear(&((Timed *)schedule)->method);
    g_rand_free(((Timed *)schedule)->random);
    g_free(schedule);
}

Schedule *schedule_timed(const ScheduleOptions *options)
{
    int64_t budget_us = budget_for_sides_us(options->spec, options->side_count);
    Timed *timed = g_new(Timed, 1);
    *timed = (Timed){
        {next, add, forbid_duets, finish, timed_free},
        .random = g_rand_new_with_seed(options->seed ?: g_random_int()),
        .budget_us = budget_us,
        // Some is left for the suite's later benchmarks.
        .cap_us = options->spare_us ? budget_us + *options->spare_us * 2 / 3
                                    : TIMED_CAP_BUDGETS * budget_us,
        .start_us = g_get_monotonic_time(),
        .owed_turns = options->shares_trials && options->side_count > 1 ? FEWEST_SHARED_TURNS : 1,
    };
    method_init(&timed->method, options);
    return &timed->schedule;
}
