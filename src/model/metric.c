#include "model/metric.h"

#include <math.h>

Metric *metric_new(const char *name, const char *unit, Mode mode, Sampling sampling)
{
    Metric *metric = g_new0(Metric, 1);
    metric->name = g_strdup(name);
    metric->unit = g_strdup(unit);
    metric->mode = mode;
    metric->sampling = sampling;
    metric->rounds = g_array_new(false, false, sizeof(double));
    metric->threshold = mode_default_threshold(mode);
    return metric;
}

void metric_free(Metric *metric)
{
    if (!metric)
        return;
    g_free(metric->name);
    g_free(metric->unit);
    g_array_unref(metric->rounds);
    g_free(metric->engine);
    g_free(metric->conditions);
    g_free(metric);
}

void metric_add_round(Metric *metric, double value)
{
    g_array_append_val(metric->rounds, value);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double metric_value(const Metric *metric)
{
    size_t count = metric->rounds->len;
    if (count == 0)
        return NAN;
    g_autofree double *sorted = g_memdup2(metric->rounds->data, count * sizeof(double));
    qsort(sorted, count, sizeof(double), ascending);
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

const char *sampling_name(Sampling sampling)
{
    return (const char *[]){"exact", "counted", "alone", "in-turn", "duet"}[sampling];
}
