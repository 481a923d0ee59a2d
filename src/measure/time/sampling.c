#include "measure/time/sampling.h"

#include "base/interrupt.h"
#include "measure/time/pace.h"

enum {
    // With room for fewer turns than this, the first is too dear to throw away.
    FEWEST_TURNS_AFTER_WARM_UP = 6,
    MOST_COLLISION_TRIALS = 5,
};

typedef struct {
    Job *job;
    const char *name;
    const TimingSource *source;
    Series *series;
    Pace *pace;
    bool is_sound[MAX_SIDES];
    bool has_only_warmed_up; // so that one more turn is due, whatever is left of the budget
} Loop;

typedef struct {
    Turn turn;
    Timing timings[MAX_SIDES];
    GError *failures[MAX_SIDES];
} Result;

static void result_clear(Result *result)
{
    for (size_t side = 0; side < MAX_SIDES; side++)
        g_clear_error(&result->failures[side]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

static bool has_failure(const Result *result)
{
    return result->failures[0] || result->failures[1];
}

static bool take_turn(Loop *loop, Sampling sampling, Result *result, GError **error)
{
    result_clear(result);
    *result = (Result){.turn = sampling == SAMPLING_ALONE ? pace_single(!loop->is_sound[0])
                                                          : pace_pair(loop->pace, sampling)};
    if (!interrupt_check(error) ||
        !loop->source->take_turn(loop->source->data, &result->turn, result->timings,
                                 result->failures, error))
        return false;
    pace_count_turn(loop->pace);
    return true;
}

static void mention_duet(GError *failure)
{
    int line_length = (int)strcspn(failure->message, "\n");
    g_autofree char *message = failure->message;
    failure->message =
        g_strdup_printf("%.*s, once, while both sides ran at the same time; if they share a file "
                        "or a port, use `--pairing in-turn`%s",
                        line_length, message, message + line_length);
}

// A duet has failed. If pairs in turn pass and duets fail again, the sides collide, and `result`
// becomes a pair in turn. Otherwise the program is at fault, and `result` holds a failure.
static bool examine_failed_duet(Loop *loop, Result *result, GError **error)
{
    g_auto(Result) in_turn = {0};
    g_auto(Result) again = {0};
    if (!take_turn(loop, SAMPLING_IN_TURN, &in_turn, error))
        return false;
    for (int i = 0; i < MOST_COLLISION_TRIALS && !has_failure(&in_turn) && !has_failure(&again) &&
                    (i == 0 || pace_turns_left(loop->pace) > 0);
         i++) {
        if (!take_turn(loop, SAMPLING_DUET, &again, error))
            return false;
    }
    if (!has_failure(&in_turn) && !has_failure(&again)) {
        for (size_t side = 0; side < MAX_SIDES; side++) {
            if (result->failures[side])
                mention_duet(result->failures[side]);
        }
        return true;
    }
    series_forbid_duets(loop->series, "the sides fail when they run at the same time");
    result_clear(result);
    *result = in_turn;
    in_turn = (Result){0};
    return true;
}

static bool record_failures(Loop *loop, Result *result, GError **error)
{
    for (size_t side = 0; side < MAX_SIDES; side++) {
        if (!result->failures[side])
            continue;
        loop->is_sound[side] = false;
        series_keep_only(loop->series, !side);
        if (!job_fail(loop->job, side, loop->name, &result->failures[side], error))
            return false;
    }
    return true;
}

static bool step(Loop *loop, bool is_first, GError **error)
{
    g_auto(Result) result = {0};
    if (!take_turn(loop, series_next_sampling(loop->series), &result, error))
        return false;
    if (has_failure(&result) && result.turn.sampling == SAMPLING_DUET &&
        !examine_failed_duet(loop, &result, error))
        return false;

    if (has_failure(&result)) {
        // What the other side did in this turn still counts.
        size_t other = result.failures[0] != NULL;
        bool other_counts = result.turn.sampling == SAMPLING_IN_TURN && !result.failures[other];
        if (!record_failures(loop, &result, error))
            return false;
        if (!other_counts)
            return true;
        result.turn = pace_single(other);
    }
    loop->has_only_warmed_up = is_first && !loop->source->warms_itself &&
                               pace_turns_left(loop->pace) >= FEWEST_TURNS_AFTER_WARM_UP;
    if (loop->has_only_warmed_up)
        series_add_warm_up(loop->series, &result.turn, result.timings);
    else
        series_add(loop->series, &result.turn, result.timings);
    return true;
}

static bool has_sound_side(const Loop *loop)
{
    return loop->is_sound[0] || loop->is_sound[1];
}

static bool wants_turn(const Loop *loop)
{
    return has_sound_side(loop) && !series_is_settled(loop->series) &&
           (loop->has_only_warmed_up || pace_turns_left(loop->pace) > 0);
}

bool sample_timings(Job *job, const SeriesOptions *options, const TimingSource *source,
                    GError **error)
{
    g_autoptr(Series) series = series_new(job, options);
    g_autoptr(Pace) pace = pace_new(job->spec->budget_ms, source->clock_us);
    Loop loop = {job, options->name, source, series, pace};
    for (size_t side = 0; side < job->side_count; side++) {
        loop.is_sound[side] = job_side_is_sound(job, side);
        if (!loop.is_sound[side])
            series_keep_only(series, !side);
    }

    for (size_t turn = 0; wants_turn(&loop); turn++) {
        job_progress(job, "%s %zu", loop.is_sound[0] && loop.is_sound[1] ? "pair" : "run",
                     turn + 1);
        if (!step(&loop, turn == 0, error))
            return false;
    }
    if (has_sound_side(&loop))
        series_finish(series, pace_spent_ms(pace));
    return true;
}
