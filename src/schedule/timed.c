// paired.h as a Schedule, with the rates that follow from its times.
#include "schedule/paired.h"
#include "schedule/schedule.h"

// A harness that runs all its benchmarks at once decides how long that takes, and fewer pairs give
// no useful interval.
enum { FEWEST_SHARED_TURNS = 3 };

typedef struct {
    Schedule schedule;
    ScheduleOptions options;
    Paired *paired;
    int64_t spent_us; // by the observations, if its trials are shared
    double bytes[MOST_SIDES], items[MOST_SIDES];
} Timed;

static bool next(Schedule *schedule, Round *round)
{
    *round = (Round){0};
    return paired_next(((Timed *)schedule)->paired, &round->turn);
}

static void add(Schedule *schedule, const Round *round, const Observation *const *seen)
{
    Timed *timed = (Timed *)schedule;
    Timing timings[MOST_SIDES] = {0};
    for (size_t side = 0; side < timed->options.side_count; side++) {
        if (!seen[side]) {
            paired_drop_side(timed->paired, side);
            continue;
        }
        timings[side] = seen[side]->timing;
        timed->bytes[side] = seen[side]->bytes;
        timed->items[side] = seen[side]->items;
        timed->spent_us += seen[side]->duration_ms * 1000 + 500;
    }
    Turn turn = round->turn;
    turn.side_count = 0;
    for (size_t i = 0; i < round->turn.side_count; i++) {
        if (seen[round->turn.order[i]])
            turn.order[turn.side_count++] = round->turn.order[i];
    }
    // The sides of a duet that one left early did not meet the same machine.
    if (turn.side_count == 0 ||
        (turn.sampling == SAMPLING_DUET && turn.side_count < round->turn.side_count))
        return;
    turn.sampling = turn.side_count == 1 ? SAMPLING_ALONE : turn.sampling;
    paired_add(timed->paired, &turn, timings);
}

static void forbid_duets(Schedule *schedule, const char *reason)
{
    paired_forbid_duets(((Timed *)schedule)->paired, reason);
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
    for (size_t side = 0; side < timed->options.side_count; side++) {
        if (!results[side])
            continue;
        paired_finish(timed->paired, side, results[side]);
        add_rate(timed->options.spec, results[side], "bytes_per_second", timed->bytes[side]);
        add_rate(timed->options.spec, results[side], "items_per_second", timed->items[side]);
    }
}

static void timed_free(Schedule *schedule)
{
    paired_free(((Timed *)schedule)->paired);
    g_free(schedule);
}

Schedule *schedule_timed(const ScheduleOptions *options)
{
    Timed *timed =
        g_memdup2(&(Timed){{next, add, forbid_duets, finish, timed_free}, *options}, sizeof *timed);
    PairedOptions paired = {
        .spec = options->spec,
        .side_count = options->side_count,
        .family_size = options->family_size,
        .shares_directory = options->shares_directory,
        .warms_itself = options->warms_itself,
        .fewest_turns = options->shares_trials && options->side_count > 1 ? FEWEST_SHARED_TURNS : 0,
        .clock_us = options->shares_trials ? &timed->spent_us : NULL,
    };
    memcpy(paired.results, options->known, sizeof paired.results);
    timed->paired = paired_new(&paired);
    return &timed->schedule;
}
