#include "compare/profile_runs.h"

#include "compare/functions.h"

#include <math.h>

// Counts of samples vary as Poisson's law says; this many deviations on each side are allowed for.
static const double DEVIATIONS = 2;

static Run *run_of(Profile *profile, size_t column, double factor, const Column *shown)
{
    int64_t samples = profile_column(profile, column)->samples;
    Mode mode = samples ? MODE_TIME : MODE_INSTRUCTIONS;
    const char *unit = g_str_equal(shown->unit, "nanoseconds") ? "ns" : shown->unit;
    Metric *metric =
        metric_new(shown->name, unit, mode, samples ? SAMPLING_COUNTED : SAMPLING_EXACT);
    // Any two times are alike. Other columns are known only by their names.
    const char *own = profile_column(profile, column)->name;
    if (!column_nanoseconds(shown))
        metric->conditions =
            g_ascii_strdown(g_str_equal(own, "Ir") ? METRIC_INSTRUCTIONS : own, -1);
    double total = profile_total(profile, column) * factor;
    metric_add_round(metric, total);
    if (samples) {
        metric_add_round(metric, total * fmax(1 - DEVIATIONS / sqrt(samples), 0));
        metric_add_round(metric, total * (1 + DEVIATIONS / sqrt(samples)));
    }
    Run *run = run_new(SOURCE_PROFILE);
    Benchmark *benchmark = run_benchmark(run, "total");
    benchmark_take_metric(benchmark, metric);
    benchmark_take_profile(benchmark, MODE_INSTRUCTIONS, profile);
    return run;
}

Record *profile_runs_take(Profile *base, Profile *head, const char *column, GError **error)
{
    ColumnPair pair;
    if (!functions_pair_columns(base, head, column, &pair, error)) {
        profile_free(base);
        profile_free(head);
        return NULL;
    }
    const Column *shown = profile_column(head, pair.head);
    return record_new(run_of(base, pair.base, pair.base_factor, shown),
                      run_of(head, pair.head, 1, shown));
}

void profile_runs_check_alike(BenchmarkChange *change)
{
    MetricChange *total = change->metrics->len ? change_metric_at(change, 0) : NULL;
    if (!total || g_strcmp0(total->base->conditions, total->head->conditions) == 0)
        return;
    total->judgement.reason = NULL;
    change_say(change, "The profiles measure unlike things: the first has %s, and the second %s.",
               total->base->conditions, total->head->conditions);
}
