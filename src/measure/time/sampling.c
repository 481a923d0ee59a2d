#include "measure/time/sampling.h"

#include "base/interrupt.h"

enum {
    MOST_COLLISION_TRIALS = 5,
};

typedef struct {
    Job *job;
    const char *name;
    const TimingSource *source;
    Paired *paired;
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

static bool take_turn(Loop *loop, Turn turn, Result *result, GError **error)
{
    result_clear(result);
    *result = (Result){turn};
    if (!interrupt_check(error) ||
        !loop->source->take_turn(loop->source->data, &result->turn, result->timings,
                                 result->failures, error))
        return false;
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
    if (!take_turn(loop, paired_extra_turn(loop->paired, SAMPLING_IN_TURN), &in_turn, error))
        return false;
    for (int i = 0; i < MOST_COLLISION_TRIALS && !has_failure(&in_turn) && !has_failure(&again) &&
                    (i == 0 || paired_has_time(loop->paired));
         i++) {
        if (!take_turn(loop, paired_extra_turn(loop->paired, SAMPLING_DUET), &again, error))
            return false;
    }
    if (!has_failure(&in_turn) && !has_failure(&again)) {
        for (size_t side = 0; side < MAX_SIDES; side++) {
            if (result->failures[side])
                mention_duet(result->failures[side]);
        }
        return true;
    }
    paired_forbid_duets(loop->paired, "the sides fail when they run at the same time");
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
        paired_drop_side(loop->paired, side);
        if (!job_fail(loop->job, side, loop->name, &result->failures[side], error))
            return false;
    }
    return true;
}

static bool step(Loop *loop, Turn turn, GError **error)
{
    g_auto(Result) result = {0};
    if (!take_turn(loop, turn, &result, error))
        return false;
    if (has_failure(&result) && result.turn.sampling == SAMPLING_DUET &&
        !examine_failed_duet(loop, &result, error))
        return false;
    if (!record_failures(loop, &result, error))
        return false;
    paired_add(loop->paired, &result.turn, result.timings);
    return true;
}

bool sample_timings(Job *job, const SeriesOptions *options, const TimingSource *source,
                    GError **error)
{
    const Command *base = job->sides[0].command;
    const Command *head = job->sides[1].command;
    PairedOptions wanted = {
        job->spec,
        job->side_count,
        options->family_size ?: job->family_size,
        .shares_directory = base && head && g_strcmp0(base->directory, head->directory) == 0,
        .warms_itself = source->warms_itself,
    };
    for (size_t side = 0; side < job->side_count; side++)
        wanted.results[side] = job_benchmark(job, side, options->name);
    g_autoptr(Paired) paired = paired_new(&wanted);
    Loop loop = {job, options->name, source, paired};
    for (size_t side = 0; side < job->side_count; side++) {
        if (!job_side_is_sound(job, side))
            paired_drop_side(paired, side);
    }

    Turn turn;
    for (size_t number = 1; paired_next(paired, &turn); number++) {
        job_progress(job, "%s %zu", turn.side_count > 1 ? "pair" : "run", number);
        if (!step(&loop, turn, error))
            return false;
    }
    for (size_t side = 0; side < job->side_count; side++)
        paired_finish(paired, side, job_benchmark(job, side, options->name));
    return true;
}
