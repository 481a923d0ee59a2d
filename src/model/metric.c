#include "model/metric.h"

#include "stats/summary.h"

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
    g_free(metric->varies_because);
    g_free(metric);
}

void metric_add_round(Metric *metric, double value)
{
    g_array_append_val(metric->rounds, value);
}

double metric_value(const Metric *metric)
{
    return sample_median((const double *)metric->rounds->data, metric->rounds->len);
}

Extremes metric_extremes(const Metric *metric)
{
    Extremes extremes = {INFINITY, -INFINITY};
    for (size_t i = 0; i < metric->rounds->len; i++) {
        extremes.least = fmin(extremes.least, g_array_index(metric->rounds, double, i));
        extremes.most = fmax(extremes.most, g_array_index(metric->rounds, double, i));
    }
    return extremes;
}

const char *sampling_name(Sampling sampling)
{
    return (const char *[]){"exact", "counted", "alone", "in-turn", "duet", "worlds"}[sampling];
}
