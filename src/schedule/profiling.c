// The schedules that give no metric: they only say how many rounds a profile takes.
#include "schedule/schedule.h"

typedef struct {
    Schedule schedule;
    size_t side_count;
    size_t rounds;
    bool also_measures;
    Detail detail; // of the next round
    bool is_done;
    int64_t budget_ms, spent_ms;
    size_t samples[MOST_SIDES];
} Profiling;

static bool next(Schedule *schedule, Round *round)
{
    const Profiling *profiling = (Profiling *)schedule;
    *round = round_in_turn(profiling->side_count, profiling->rounds);
    round->detail = profiling->detail;
    round->is_optional = !profiling->also_measures || profiling->rounds > 0;
    return !profiling->is_done;
}

static void add_exact(Schedule *schedule, const Round *round, const Observation *const *seen)
{
    Profiling *profiling = (Profiling *)schedule;
    bool lacks_names = false;
    for (size_t side = 0; side < profiling->side_count; side++)
        lacks_names |= seen[side] && seen[side]->lacks_names;
    profiling->rounds++;
    profiling->is_done |= round->detail != DETAIL_PROFILE || !lacks_names;
    profiling->detail = DETAIL_NAMED_PROFILE;
}

size_t samples_wanted(size_t side_count)
{
    return side_count > 1 ? 12000 : 500;
}

static void add_samples(Schedule *schedule, G_GNUC_UNUSED const Round *round,
                        const Observation *const *seen)
{
    Profiling *profiling = (Profiling *)schedule;
    bool has_enough = true;
    for (size_t side = 0; side < profiling->side_count; side++) {
        if (!seen[side])
            continue;
        profiling->samples[side] += seen[side]->samples;
        profiling->spent_ms += MAX(seen[side]->duration_ms, 1);
        has_enough &= profiling->samples[side] >= samples_wanted(profiling->side_count);
    }
    int64_t half_a_round_ms = profiling->spent_ms / (int64_t)++profiling->rounds / 2;
    profiling->is_done =
        has_enough || profiling->spent_ms + half_a_round_ms >= profiling->budget_ms;
}

static void profiling_free(Schedule *schedule)
{
    g_free(schedule);
}

static Schedule *profiling_new(Profiling profiling, const ScheduleOptions *options)
{
    profiling.schedule.next = next;
    profiling.schedule.free = profiling_free;
    profiling.side_count = options->side_count;
    return g_memdup2(&profiling, sizeof profiling);
}

Schedule *schedule_profile(const ScheduleOptions *options, bool also_measures)
{
    return profiling_new(
        (Profiling){{.add = add_exact}, .also_measures = also_measures, .detail = DETAIL_PROFILE},
        options);
}

Schedule *schedule_samples(const ScheduleOptions *options, int64_t budget_ms)
{
    return profiling_new(
        (Profiling){{.add = add_samples}, .detail = DETAIL_PROFILE, .budget_ms = budget_ms},
        options);
}

Schedule *schedule_once(const ScheduleOptions *options)
{
    return profiling_new((Profiling){{.add = add_exact}, .detail = DETAIL_TOTALS}, options);
}
