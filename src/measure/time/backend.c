// The time mode for whole commands.
#include "compare/judge.h"
#include "measure/job.h"
#include "measure/sample/sample_commands.h"
#include "measure/time/launcher.h"
#include "measure/time/sampling.h"

#include <math.h>

enum { LONGEST_PROFILE_MS = 3000 };

static bool measure(Job *job, Mode mode G_GNUC_UNUSED, GError **error)
{
    g_autoptr(Launchers) launchers = launchers_new(job, error);
    TimingSource source = {.take_turn = launchers_take_turn, .data = launchers};
    return launchers && sample_timings(job, &(SeriesOptions){0}, &source, error);
}

// The head's time is the base's times the paired ratio, which is surer than its own median.
static void tell_cpu_times(Job *job, SampledCommand *commands)
{
    const Metric *base = benchmark_metric(job_benchmark(job, 0, NULL), "cpu_time");
    const Metric *head = benchmark_metric(job_benchmark(job, 1, NULL), "cpu_time");
    double ratio = base && head ? judge_metric(base, head, true).ratio : NAN;
    if (isfinite(ratio)) {
        commands[0].cpu_ns = metric_value(base);
        commands[1].cpu_ns = commands[0].cpu_ns * ratio;
    }
}

// A comparison's profiles get what timing left of the budget, but at least a third of it.
static int64_t profile_budget_ms(Job *job)
{
    int64_t budget_ms = job->spec->budget_ms;
    const Metric *wall = benchmark_metric(job_benchmark(job, 0, NULL), "wall_time");
    if (wall && job->side_count == 2)
        budget_ms = MAX(budget_ms - wall->spent_ms, budget_ms / 3);
    return MIN(budget_ms, LONGEST_PROFILE_MS);
}

static bool explain(Job *job, Mode mode, const char *const *names G_GNUC_UNUSED, GError **error)
{
    SampledCommand commands[MAX_SIDES] = {0};
    size_t count = job->side_count;
    for (size_t side = 0; side < count; side++)
        commands[side] = (SampledCommand){job->sides[side].command, job->sides[side].root};
    if (count == 2)
        tell_cpu_times(job, commands);

    bool going = sample_commands(commands, count, profile_budget_ms(job), job->diagnostics, error);
    for (size_t side = 0; side < count; side++) {
        if (commands[side].profile)
            benchmark_take_profile(job_benchmark(job, side, NULL), mode, commands[side].profile);
        // Sampling itself can make a program fail, and that must not undo its timings.
        const GError *failure = commands[side].failure;
        if (failure && job_side_is_sound(job, side))
            diagnostics_warn(job->diagnostics, "sampling-failed", job->spec->name, NULL,
                             "its profile may be partial: while being sampled, it %.*s",
                             (int)strcspn(failure->message, "\n"), failure->message);
        g_clear_error(&commands[side].failure);
    }
    return going;
}

const Backend BACKEND_TIME = {.measure = measure, .explain = explain};
