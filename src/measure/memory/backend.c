// Records the allocations of whole commands, with stacks only when there is something to explain.
#include "base/process.h"
#include "measure/memory/recording.h"
#include "measure/rounds.h"

typedef struct {
    bool figures;
    bool profile;
} Wanted;

static bool record_side(Job *job, size_t side, Wanted wanted, GError **error)
{
    g_autoptr(Command) command = command_copy(job->sides[side].command);
    g_autoptr(Recording) recording =
        recording_new(command, (RecordingOptions){.stacks = wanted.profile}, error);
    if (!recording)
        return false;
    GError *cause = NULL;
    if (!command_run(command, NULL, &cause))
        return job_fail(job, side, NULL, &cause, error);

    Benchmark *benchmark = job_benchmark(job, side, NULL);
    bool is_first = wanted.figures && !benchmark_metric(benchmark, "allocations");
    if (!recording_check(recording, is_first ? job->diagnostics : NULL)) {
        benchmark_note(benchmark, RECORDING_BLIND_NOTE);
        return true;
    }
    if (wanted.figures)
        recording_add_round(recording, WINDOW_WHOLE, job, side, NULL, 1);
    if (wanted.profile)
        benchmark_take_profile(benchmark, MODE_MEMORY,
                               recording_profile(recording, WINDOW_WHOLE, job, side));
    return true;
}

static bool has_figures(Job *job, size_t side)
{
    return benchmark_metric(job_benchmark(job, side, NULL), "allocations") != NULL;
}

static bool measure(Job *job, Mode mode, GError **error)
{
    size_t round = 0;
    do {
        job_progress(job, "run %zu", ++round);
        Wanted wanted = {.figures = true, .profile = job->wants_profile && round == 1};
        for (size_t side = 0; side < job->side_count; side++) {
            if (job_side_is_sound(job, side) && (round == 1 || has_figures(job, side)) &&
                !record_side(job, side, wanted, error))
                return false;
        }
    } while (job->side_count > 1 && round < ROUNDS_AT_MOST && rounds_wanted(job, mode, NULL));
    return true;
}

static bool explain(Job *job, G_GNUC_UNUSED Mode mode, G_GNUC_UNUSED const char *const *names,
                    GError **error)
{
    job_progress(job, "recording stacks");
    for (size_t side = 0; side < job->side_count; side++) {
        if (job_side_is_sound(job, side) && has_figures(job, side) &&
            !record_side(job, side, (Wanted){.profile = true}, error))
            return false;
    }
    return true;
}

const Backend BACKEND_MEMORY = {.measure = measure, .explain = explain};
