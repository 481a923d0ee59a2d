#include "schedule/paired.h"

#include "schedule/method.h"
#include "schedule/pace.h"
#include "stats/critical.h"
#include "stats/summary.h"

#include <math.h>

enum {
    // With room for fewer turns than this, the first is too dear to throw away.
    FEWEST_TURNS_AFTER_WARM_UP = 6,
    FEWEST_SINGLE_RUNS = 10,
    MOST_SINGLE_RUNS = 2048,
};
// The budget stretches in stages, each this many times what has been spent.
static const double STAGE_GROWTH = 1.5;
// Each stage's end is one more look at the same pairs, so it has this much of the error rate.
static const double STAGE_SHARE = 0.1;

struct Paired {
    Method method;
    Pace *pace;
    int64_t budget_ms; // before any stretching
    size_t turns_added;
    bool owes_turn; // whatever is left of the budget
    bool is_stretched, is_settled;
};

Paired *paired_new(const PairedOptions *options)
{
    g_assert(options->side_count > 0 && options->side_count <= MOST_SIDES);
    Paired *paired = g_new0(Paired, 1);
    method_init(&paired->method, options);
    const Spec *spec = options->spec;
    paired->budget_ms = spec->budget_is_set
                            ? spec->budget_ms
                            : spec->budget_ms * (int64_t)MAX(options->side_count, 2) / 2;
    paired->pace = pace_new(paired->budget_ms, options->clock_us, options->seed);
    return paired;
}

void paired_free(Paired *paired)
{
    if (!paired)
        return;
    method_clear(&paired->method);
    pace_free(paired->pace);
    g_free(paired);
}

// Whether the median is known to within half of the threshold.
static bool is_precise(const Metric *wall)
{
    size_t count = wall->rounds->len;
    // Looking costs a sort, so a long series is looked at less often.
    if (count < FEWEST_SINGLE_RUNS || count % (1 + count / 32) != 0)
        return count >= MOST_SINGLE_RUNS;
    double noise = sample_spread((const double *)wall->rounds->data, count) / metric_value(wall);
    return count >= MOST_SINGLE_RUNS ||
           NORMAL_95_PERCENT * noise / sqrt((double)count) <= wall->threshold / 2;
}

static void review(Paired *paired)
{
    Method *method = &paired->method;
    method_review(method);
    paired->is_settled = method->timed.count == 1 ? is_precise(track_baseline(&method->wall))
                                                  : method_is_settled(method);
}

static bool stretch(Paired *paired)
{
    Method *method = &paired->method;
    int64_t spent_ms = pace_spent_ms(paired->pace);
    int64_t cap_ms = PAIRED_CAP_BUDGETS * paired->budget_ms;
    const Benchmark *baseline = method->options.results[method->timed.sides[0]];
    if (method->options.spec->budget_is_set || (baseline && baseline->times_itself) ||
        method_doubt(method) != DOUBT_GRAVE)
        return false;
    pace_set_budget(paired->pace, cap_ms);
    if (!paired_has_time(paired) && pace_turn_count(paired->pace) >= PAIRED_CAP_TURNS)
        return false;
    pace_set_budget(paired->pace, MIN(cap_ms, (int64_t)((double)spent_ms * STAGE_GROWTH)));
    if (!paired->is_stretched) {
        paired->is_stretched = true;
        method->error_rate *= STAGE_SHARE;
        method_review(method);
    }
    return paired->owes_turn = true;
}

bool paired_next(Paired *paired, Turn *turn)
{
    const Method *method = &paired->method;
    if (method->timed.count == 0 || paired->is_settled)
        return false;
    bool is_owed = paired->owes_turn || paired->turns_added < MAX(method->options.fewest_turns, 1);
    if (!is_owed && !paired_has_time(paired) && !stretch(paired))
        return false;
    *turn = paired_extra_turn(paired, method_next_sampling(method));
    return true;
}

void paired_add(Paired *paired, const Turn *turn, const Timing *timings)
{
    Method *method = &paired->method;
    pace_count_turn(paired->pace);
    // What is left of a duet says nothing of a side alone.
    bool is_broken_duet = turn->sampling == SAMPLING_DUET && method->timed.count < 2;
    if (method->timed.count == 0 || paired->is_settled || is_broken_duet)
        return;
    paired->owes_turn = false;
    if (pace_turn_count(paired->pace) == 1 && !method->options.warms_itself &&
        pace_turns_left(paired->pace) >= FEWEST_TURNS_AFTER_WARM_UP) {
        method_learn(method, turn->sampling, timings);
        return;
    }
    paired->turns_added++;
    method_add(method, turn->sampling, timings);
    review(paired);
}

Turn paired_extra_turn(Paired *paired, Sampling sampling)
{
    const SideList *timed = &paired->method.timed;
    return pace_draw(paired->pace, timed, timed->count > 1 ? sampling : SAMPLING_ALONE);
}

bool paired_has_time(const Paired *paired)
{
    return pace_turns_left(paired->pace) > 0;
}

static size_t place_of(const SideList *timed, size_t side)
{
    size_t place = 0;
    while (place < timed->count && timed->sides[place] != side)
        place++;
    return place;
}

void paired_drop_side(Paired *paired, size_t side)
{
    Method *method = &paired->method;
    SideList *timed = &method->timed;
    size_t place = place_of(timed, side);
    if (place == timed->count)
        return;
    timed->count--;
    memmove(&timed->sides[place], &timed->sides[place + 1], (timed->count - place) * sizeof side);
    if (timed->count == 1)
        method->wall.settled = method->cpu.settled = paired->is_settled = false;
}

void paired_forbid_duets(Paired *paired, const char *reason)
{
    Method *method = &paired->method;
    g_free(method->no_duets_because);
    method->no_duets_because = g_strdup(reason);
    track_drop_rounds(&method->duet_cpu);
    method->needs_sizing = paired->is_settled = false;
}

void paired_finish(const Paired *paired, size_t side, Benchmark *into)
{
    const Method *method = &paired->method;
    if (place_of(&method->timed, side) < method->timed.count)
        method_hand_over(method, side, pace_spent_ms(paired->pace), into);
}
