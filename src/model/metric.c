#include "model/metric.h"

#include "stats/summary.h"

#include <math.h>

// More than one huge page, which the layout of memory alone can add.
#define LEAST_RSS_BYTES 2.5e6

// clang-format off
const MetricKind METRIC_KINDS[] = {
    {"instructions", "instructions", "count", MODE_INSTRUCTIONS, MODE_INSTRUCTIONS, ASPECT_WORK},
    {"wall_time", "wall time", "ns", MODE_TIME, MODE_TIME, ASPECT_TIME},
    {"cpu_time", "CPU time", "ns", MODE_TIME, MODE_TIME, ASPECT_TIME},
    {"peak_rss", "peak RSS", "bytes", MODE_TIME, MODE_MEMORY, ASPECT_MEMORY,
     .least = LEAST_RSS_BYTES},
    {"bytes_per_second", "bytes per second", "bytes/s", MODE_TIME, MODE_TIME, ASPECT_OTHER,
     .informative = true, .higher_is_better = true},
    {"items_per_second", "items per second", "items/s", MODE_TIME, MODE_TIME, ASPECT_OTHER,
     .informative = true, .higher_is_better = true},
    {"allocations", "allocations", "count", MODE_MEMORY, MODE_MEMORY, ASPECT_MEMORY},
    {"allocated_bytes", "allocated bytes", "bytes", MODE_MEMORY, MODE_MEMORY, ASPECT_MEMORY},
    {"peak_heap", "peak heap", "bytes", MODE_MEMORY, MODE_MEMORY, ASPECT_MEMORY},
    {"estimated_cycles", "estimated cycles", "count", MODE_CACHE, MODE_CACHE, ASPECT_WORK},
    {"l1_misses", "L1 misses", "count", MODE_CACHE, MODE_CACHE, ASPECT_OTHER, .informative = true},
    {"ll_misses", "last-level misses", "count", MODE_CACHE, MODE_CACHE, ASPECT_OTHER,
     .informative = true},
    {"cycles", "cycles", "count", MODE_CYCLES, MODE_CYCLES, ASPECT_WORK},
    {"branch_misses", "mispredicted branches", "count", MODE_CYCLES, MODE_CYCLES, ASPECT_OTHER,
     .informative = true},
    {"l1d_misses", "L1 data misses", "count", MODE_CYCLES, MODE_CYCLES, ASPECT_OTHER,
     .informative = true},
    {"llc_misses", "last-level cache misses", "count", MODE_CYCLES, MODE_CYCLES, ASPECT_OTHER,
     .informative = true},
    {"system_calls", "system calls", "count", MODE_CYCLES, MODE_CYCLES, ASPECT_OTHER,
     .informative = true},
    {"page_faults", "page faults", "count", MODE_CYCLES, MODE_CYCLES, ASPECT_OTHER,
     .informative = true},
    {"calls", "calls", "count", MODE_CALLS, MODE_CALLS, ASPECT_CALLS},
    {"file_bytes", "file size", "bytes", MODE_SIZE, MODE_SIZE, ASPECT_SIZE},
    {"code_bytes", "code size", "bytes", MODE_SIZE, MODE_SIZE, ASPECT_SIZE},
    {0},
};
// clang-format on

static const char *without_service(const char *name)
{
    return g_str_has_prefix(name, METRIC_OF_SERVICE) ? name + strlen(METRIC_OF_SERVICE) : name;
}

const MetricKind *metric_kind(const char *name)
{
    name = without_service(name);
    for (const MetricKind *kind = METRIC_KINDS; kind->name; kind++) {
        if (g_str_equal(kind->name, name))
            return kind;
    }
    return NULL;
}

Metric *metric_new_known(const char *name, Sampling sampling)
{
    const MetricKind *kind = metric_kind(name);
    g_assert(kind);
    Metric *metric = metric_new(name, kind->unit, kind->mode, sampling);
    metric->threshold = mode_default_threshold(kind->threshold_mode);
    metric->informative = kind->informative;
    metric->higher_is_better = kind->higher_is_better;
    metric->least = kind->least;
    return metric;
}

bool metric_is_of_service(const Metric *metric)
{
    return without_service(metric->name) != metric->name && metric_kind(metric->name);
}

Aspect metric_aspect(const Metric *metric)
{
    const MetricKind *kind = metric_kind(metric->name);
    if (kind)
        return kind->aspect;
    return metric->mode == MODE_MEMORY ? ASPECT_MEMORY : ASPECT_OTHER;
}

char *metric_title(const Metric *metric)
{
    const MetricKind *kind = metric_kind(metric->name);
    return g_strconcat(metric_is_of_service(metric) ? "the service's " : "",
                       kind ? kind->title : metric->name, NULL);
}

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

bool sampling_is_count(Sampling sampling)
{
    return sampling == SAMPLING_EXACT || sampling == SAMPLING_COUNTED ||
           sampling == SAMPLING_WORLDS;
}

bool sampling_has_readings(Sampling sampling)
{
    return !sampling_is_count(sampling) && sampling != SAMPLING_SUMMARY;
}

const char *sampling_name(Sampling sampling)
{
    return (const char *[]){
        "exact", "counted", "alone", "in-turn", "duet", "worlds", "summary"}[sampling];
}
