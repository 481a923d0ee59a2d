// How often to count.
//
// The engine runs a program in one fixed world, so a count repeats. But an edit elsewhere can move
// the program into another world, and running the same one again cannot show that. So where the
// sides differ, each further round is in another world, the same on every side. A change that all
// worlds agree on is exact. Any other gets an interval and a cause.
//
// Counts that have no worlds meet real randomness, and are exact if they simply repeat.
#include "compare/judge.h"
#include "counter/record.h"
#include "schedule/call_ranges.h"
#include "schedule/schedule.h"
#include "schedule/worlds.h"

#include <math.h>

enum {
    ROUNDS_TO_CONFIRM = 2, // a change too small for a verdict
    ROUNDS_FOR_A_VERDICT = 3,
    WORLDS_FOR_A_VERDICT = 4,
    ROUNDS_IF_VARYING = 5,
    MOST_ROUNDS = 12,
    // After this, a verdict that is still open is left so.
    LONGEST_MS = 120 * 1000,
    // With nothing to compare, the spread of a count decides nothing and is not worth waiting for.
    LONGEST_ALONE_MS = 250,
};

// One metric on every side.
typedef struct {
    const char *name;
    Metric *sides[MOST_SIDES]; // NULL where it was never read
    const char *unsteady_because;
    double probe[MOST_SIDES]; // in the round that looks for the cause of luck
} Count;

typedef enum { CHECK_NOT_DUE, CHECK_DUE, CHECK_DONE } Check;

typedef struct {
    Schedule schedule;
    ScheduleOptions options;
    GArray *counts; // of Count
    CallRanges *calls;
    bool is_present[MOST_SIDES]; // in the latest round
    size_t rounds;
    int64_t spent_ms;
    Trust trust;
    const char *engine;
    bool drew_random_bytes;
    const char *luck;
    Check clock_check, probe;
    unsigned probed_world;
    bool times_itself[MOST_SIDES];
} Repeat;

static void count_clear(void *pointer)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        metric_free(((Count *)pointer)->sides[side]);
}

static Count *count_at(const Repeat *repeat, size_t index)
{
    return &g_array_index(repeat->counts, Count, index);
}

static Count *count_named(Repeat *repeat, const char *name)
{
    for (size_t i = 0; i < repeat->counts->len; i++) {
        if (count_at(repeat, i)->name == name)
            return count_at(repeat, i);
    }
    g_array_append_vals(repeat->counts, &(Count){name}, 1);
    return count_at(repeat, repeat->counts->len - 1);
}

static bool has_worlds(const Repeat *repeat)
{
    return repeat->trust == TRUST_FIXED_WORLD;
}

// Whether that side is judged against the first by this count.
static bool is_compared(const Repeat *repeat, const Count *count, size_t side)
{
    return side > 0 && repeat->is_present[0] && repeat->is_present[side] && count->sides[0] &&
           count->sides[side] && count->sides[0]->rounds->len == count->sides[side]->rounds->len;
}

static bool is_comparison(const Repeat *repeat)
{
    bool has_other = false;
    for (size_t side = 1; side < repeat->options.side_count; side++)
        has_other |= repeat->is_present[side];
    return repeat->is_present[0] && has_other;
}

static bool is_exact(const Repeat *repeat, const Count *count)
{
    bool by_worlds = has_worlds(repeat) && is_comparison(repeat);
    bool exact = !count->unsteady_because;
    for (size_t side = 0; side < repeat->options.side_count; side++) {
        if (by_worlds && is_compared(repeat, count, side)) {
            exact &= worlds_agree(count->sides[0], count->sides[side]);
        } else if (!by_worlds && count->sides[side]) {
            Extremes extremes = metric_extremes(count->sides[side]);
            exact &= extremes.least == extremes.most;
        }
    }
    return exact;
}

static Judgement judge_as(const Count *count, size_t side, Sampling sampling)
{
    Metric base = *count->sides[0];
    Metric head = *count->sides[side];
    base.sampling = head.sampling = sampling;
    return judge_metric(&base, &head, true);
}

// Rounds of one world are judged as pairs, unless they are too few for that and their plain ranges
// already lie within the threshold.
static Sampling sampling_of(const Repeat *repeat, const Count *count)
{
    if (is_exact(repeat, count))
        return SAMPLING_EXACT;
    bool ranges_do = true;
    for (size_t side = 1; side < repeat->options.side_count; side++) {
        ranges_do &= !is_compared(repeat, count, side) ||
                     judge_as(count, side, SAMPLING_COUNTED).verdict == VERDICT_UNCHANGED;
    }
    return !has_worlds(repeat) || (ranges_do && repeat->rounds <= ROUNDS_TO_CONFIRM)
               ? SAMPLING_COUNTED
               : SAMPLING_WORLDS;
}

static size_t rounds_for_pair(const Repeat *repeat, const Count *count, size_t side)
{
    Sampling sampling = sampling_of(repeat, count);
    Judgement judgement = judge_as(count, side, sampling);
    Verdict verdict = judgement.verdict;
    if (count->sides[side]->informative || verdict == VERDICT_INCOMPARABLE)
        return 1;
    // Noise that could hide a change would not leave the sides this close.
    double closest = sampling == SAMPLING_EXACT ? 0 : count->sides[side]->threshold / 20;
    if (verdict == VERDICT_UNCHANGED)
        return fabs(worlds_change(count->sides[0], count->sides[side], 0)) <= closest
                   ? 1
                   : ROUNDS_TO_CONFIRM;
    if (sampling == SAMPLING_EXACT)
        return has_worlds(repeat) ? WORLDS_FOR_A_VERDICT : ROUNDS_FOR_A_VERDICT;
    // Each look is a chance for luck, so only a change that is clearly past the threshold ends
    // early.
    double past = 1 + count->sides[side]->threshold;
    bool is_clear = judgement.low >= past || judgement.high <= 1 / past;
    return !is_clear && repeat->spent_ms < LONGEST_MS ? MOST_ROUNDS : ROUNDS_IF_VARYING;
}

static size_t rounds_wanted(const Repeat *repeat)
{
    size_t wanted = repeat->trust == TRUST_REPEAT ? ROUNDS_TO_CONFIRM : 1;
    for (size_t i = 0; i < repeat->counts->len; i++) {
        const Count *count = count_at(repeat, i);
        if (!is_comparison(repeat) && !is_exact(repeat, count) &&
            repeat->spent_ms < LONGEST_ALONE_MS)
            wanted = MAX(wanted, ROUNDS_FOR_A_VERDICT);
        for (size_t side = 1; side < repeat->options.side_count; side++) {
            if (is_compared(repeat, count, side))
                wanted = MAX(wanted, rounds_for_pair(repeat, count, side));
        }
    }
    return repeat->calls && call_ranges_vary(repeat->calls) ? MAX(wanted, ROUNDS_IF_VARYING)
                                                            : wanted;
}

// The first steady count whose worlds disagree, and the side on which they do.
static const Count *find_luck(const Repeat *repeat, size_t *side)
{
    for (size_t i = 0; has_worlds(repeat) && i < repeat->counts->len; i++) {
        const Count *count = count_at(repeat, i);
        for (*side = 1; !count->unsteady_because && *side < repeat->options.side_count; ++*side) {
            if (is_compared(repeat, count, *side) &&
                !worlds_agree(count->sides[0], count->sides[*side]))
                return count;
        }
    }
    return NULL;
}

static bool any_times_itself(const Repeat *repeat)
{
    return memchr(repeat->times_itself, true, sizeof repeat->times_itself) != NULL;
}

static bool next(Schedule *schedule, Round *round)
{
    Repeat *repeat = (Repeat *)schedule;
    // The order alternates, or state that each run leaves for the next would pass for a change.
    *round = round_in_turn(repeat->options.side_count, repeat->rounds);
    if (has_worlds(repeat) && is_comparison(repeat))
        round->world.random = round->world.layout = repeat->rounds;
    if (repeat->clock_check == CHECK_DUE) {
        // A fast clock may make a sound program time out.
        round->world.clock = round->is_optional = true;
        return true;
    }
    if (any_times_itself(repeat))
        return false;
    if (repeat->rounds < rounds_wanted(repeat))
        return true;

    // The oddest world's random numbers in the first one's layout tell which of the two it was.
    size_t side = 0;
    const Count *lucky = find_luck(repeat, &side);
    if (!lucky || repeat->probe == CHECK_DONE || repeat->luck || !repeat->drew_random_bytes ||
        repeat->rounds <= ROUNDS_TO_CONFIRM)
        return false;
    repeat->probe = CHECK_DUE;
    repeat->probed_world = worlds_oddest(lucky->sides[0], lucky->sides[side]);
    round->world = (World){.random = repeat->probed_world};
    round->is_optional = true;
    return true;
}

static void add_readings(Repeat *repeat, size_t side, const Observation *seen)
{
    for (size_t i = 0; i < seen->readings->len; i++) {
        const Reading *reading = &g_array_index(seen->readings, Reading, i);
        Count *count = count_named(repeat, reading->metric);
        if (!count->sides[side]) {
            count->sides[side] =
                spec_new_metric(repeat->options.spec, reading->metric, SAMPLING_EXACT);
            count->sides[side]->error_rate =
                USUAL_ERROR_RATE / (double)(MAX(repeat->options.family_size, 1) *
                                            MAX(repeat->options.side_count - 1, 1));
            count->sides[side]->engine = g_strdup(seen->engine);
            count->sides[side]->conditions = g_strdup(seen->conditions);
        }
        metric_add_round(count->sides[side], reading->value);
        count->unsteady_because = count->unsteady_because ?: reading->unsteady_because;
    }
    if (seen->calls)
        call_ranges_add(repeat->calls ?: (repeat->calls = call_ranges_new()), side, seen->calls);
    if (seen->may_fill_time && repeat->clock_check == CHECK_NOT_DUE)
        repeat->clock_check = CHECK_DUE;
    repeat->spent_ms += seen->duration_ms;
    repeat->trust = seen->trust;
    repeat->drew_random_bytes |= seen->drew_random_bytes;
    repeat->luck = seen->luck;
}

static double first_reading(const Observation *seen)
{
    return seen && seen->readings->len ? g_array_index(seen->readings, Reading, 0).value : NAN;
}

// Returns whether the round also stands as a count of fixed work.
static bool check_clock(Repeat *repeat, const Observation *const *seen)
{
    bool is_whole = true;
    repeat->clock_check = CHECK_DONE;
    for (size_t side = 0; side < repeat->options.side_count; side++) {
        if (!repeat->is_present[side])
            continue;
        is_whole &= seen[side] != NULL;
        repeat->times_itself[side] =
            seen[side] &&
            record_fills_time(
                (uint64_t)g_array_index(count_at(repeat, 0)->sides[side]->rounds, double, 0),
                (uint64_t)first_reading(seen[side]));
    }
    return is_whole && is_comparison(repeat) && !any_times_itself(repeat);
}

static void add_probe(Repeat *repeat, const Observation *const *seen)
{
    repeat->probe = CHECK_DONE;
    for (size_t side = 0; side < repeat->options.side_count; side++) {
        for (size_t i = 0; seen[side] && i < seen[side]->readings->len; i++) {
            const Reading *reading = &g_array_index(seen[side]->readings, Reading, i);
            count_named(repeat, reading->metric)->probe[side] = reading->value;
        }
    }
}

static void add(Schedule *schedule, const Round *round, const Observation *const *seen)
{
    Repeat *repeat = (Repeat *)schedule;
    // Another benchmark's probe is no world of this one's.
    bool is_probe = round->world.random != round->world.layout;
    if (is_probe && repeat->probe == CHECK_DUE && round->world.random == repeat->probed_world)
        add_probe(repeat, seen);
    if (is_probe || round->detail == DETAIL_NAMED_PROFILE ||
        (round->world.clock && !check_clock(repeat, seen)))
        return;
    for (size_t side = 0; side < repeat->options.side_count; side++) {
        // After a fallback, what the other engine counted is of no use.
        if (seen[side] && g_strcmp0(seen[side]->engine, repeat->engine) != 0) {
            g_array_set_size(repeat->counts, 0);
            repeat->rounds = 0;
            repeat->engine = seen[side]->engine;
        }
        repeat->is_present[side] = seen[side] != NULL;
        if (seen[side])
            add_readings(repeat, side, seen[side]);
    }
    repeat->rounds++;
}

static const char *cause_of_luck(const Repeat *repeat)
{
    size_t side = 0;
    const Count *count = find_luck(repeat, &side);
    if (repeat->luck || !count || !repeat->drew_random_bytes)
        return repeat->luck ?: "memory layout";
    if (repeat->probe != CHECK_DONE || count->probe[0] == 0)
        return "random numbers or memory layout";
    double first = worlds_change(count->sides[0], count->sides[side], 0);
    double probed = change_between(count->probe[0], count->probe[side]);
    return fabs(probed - first) >
                   fabs(worlds_change(count->sides[0], count->sides[side], repeat->probed_world) -
                        first) /
                       2
               ? "random numbers"
               : "memory layout";
}

static void finish_count(const Repeat *repeat, Count *count, const char *luck,
                         Benchmark *const *results)
{
    Sampling sampling = sampling_of(repeat, count);
    const char *cause = count->unsteady_because;
    if (!cause && sampling != SAMPLING_EXACT)
        cause = has_worlds(repeat) && is_comparison(repeat) ? luck : "differences between runs";
    bool is_unconfirmed = !is_comparison(repeat) && repeat->rounds == 1 &&
                          (sampling != SAMPLING_EXACT || repeat->trust == TRUST_NOT_ALONE);
    for (size_t side = 0; side < repeat->options.side_count; side++) {
        if (!count->sides[side] || !results[side])
            continue;
        Metric *metric = benchmark_take_metric(results[side], g_steal_pointer(&count->sides[side]));
        metric->sampling = is_unconfirmed ? SAMPLING_COUNTED : sampling;
        metric->varies_because = g_strdup(cause);
        // The first world is the one that every invocation meets.
        if (sampling == SAMPLING_EXACT && has_worlds(repeat))
            g_array_set_size(metric->rounds, 1);
        if (is_unconfirmed && repeat->options.side_count == 1)
            benchmark_note(results[side],
                           "It was counted once; `tare compare` measures how far the count moves.");
    }
}

static void finish(Schedule *schedule, Benchmark *const *results)
{
    Repeat *repeat = (Repeat *)schedule;
    const char *luck = cause_of_luck(repeat);
    for (size_t i = 0; i < repeat->counts->len; i++)
        finish_count(repeat, count_at(repeat, i), luck, results);
    for (size_t side = 0; side < repeat->options.side_count; side++) {
        if (!results[side])
            continue;
        results[side]->times_itself |= repeat->times_itself[side];
        if (repeat->calls)
            call_ranges_finish(repeat->calls, side, results[side]);
    }
}

static void repeat_free(Schedule *schedule)
{
    g_array_unref(((Repeat *)schedule)->counts);
    call_ranges_free(((Repeat *)schedule)->calls);
    g_free(schedule);
}

Schedule *schedule_repeat(const ScheduleOptions *options)
{
    Repeat repeat = {
        {next, add, NULL, finish, repeat_free}, *options, g_array_new(false, false, sizeof(Count))};
    g_array_set_clear_func(repeat.counts, count_clear);
    return g_memdup2(&repeat, sizeof repeat);
}
