#include "measure/job.h"

#include "base/error.h"
#include "measure/selection.h"

Benchmark *job_benchmark(Job *job, size_t side, const char *name)
{
    Benchmark *benchmark = run_benchmark(job->sides[side].run, name ?: job->spec->name);
    benchmark->gate = job->spec->gate;
    benchmark->same_output = job->spec->same_output;
    g_strfreev(benchmark->gate_metrics);
    benchmark->gate_metrics = g_strdupv(job->spec->gate_metrics);
    limits_set_all(benchmark->limits, job->spec->limits);
    if (name && !benchmark->suite)
        benchmark->suite = g_strdup(job->spec->name);
    return benchmark;
}

Metric *job_add_metric(Job *job, size_t side, const char *name, const char *metric,
                       const char *unit, Mode mode, Sampling sampling)
{
    Metric *added = metric_new(metric, unit, mode, sampling);
    added->threshold = spec_threshold(job->spec, metric, mode);
    return benchmark_take_metric(job_benchmark(job, side, name), added);
}

bool job_fail(Job *job, size_t side, const char *name, GError **cause, GError **error)
{
    if (!error_is_users(*cause)) {
        g_propagate_error(error, g_steal_pointer(cause));
        return false;
    }
    benchmark_fail(job_benchmark(job, side, name), *cause);
    g_clear_error(cause);
    return true;
}

bool job_side_is_sound(const Job *job, size_t side)
{
    const Benchmark *entry = run_find(job->sides[side].run, job->spec->name);
    return !entry || entry->status == STATUS_OK;
}

bool job_selects(const Job *job, const char *name)
{
    return !job->selection || selection_has(job->selection, job->spec, name);
}

void job_progress(const Job *job, const char *format, ...)
{
    if (!job->show_progress)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *activity = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strdup_printf("%s%s: %s: %s", job->position ?: "", job->spec->name,
                                            mode_name(job->mode), activity);
    job->show_progress(line);
}
