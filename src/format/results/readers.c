#include "format/results/readers.h"

#include <math.h>

enum { MOST_METRICS = 256 };

const Quantity QUANTITY_WALL_TIME = {"wall_time", "ns", MODE_TIME, SAMPLING_ALONE};
const Quantity QUANTITY_CPU_TIME = {"cpu_time", "ns", MODE_TIME, SAMPLING_ALONE,
                                    .informative = true};
const Quantity QUANTITY_BYTES_PER_SECOND = {"bytes_per_second", "bytes/s", MODE_TIME,
                                            SAMPLING_ALONE, .higher_is_better = true};
const Quantity QUANTITY_ALLOCATIONS = {"allocations", "count", MODE_MEMORY, SAMPLING_COUNTED};

Metric *results_add(Run *run, const char *benchmark, const Quantity *quantity, double value)
{
    if (!isfinite(value)) {
        diagnostics_warn(run->diagnostics, "result-not-finite", NULL, NULL,
                         "values that are missing or not finite were left out, such as %s of %s",
                         quantity->name, benchmark);
        return NULL;
    }
    Benchmark *result = run_benchmark(run, benchmark);
    Metric *metric = benchmark_metric(result, quantity->name);
    if (!metric && result->metrics->len == MOST_METRICS) {
        diagnostics_warn(run->diagnostics, "too-many-metrics", NULL, NULL,
                         "only the first %d metrics of a benchmark such as %s were kept",
                         MOST_METRICS, benchmark);
        return NULL;
    }
    if (!metric) {
        metric = metric_new(quantity->name, quantity->unit, quantity->mode, quantity->sampling);
        metric->higher_is_better = quantity->higher_is_better;
        metric->informative = quantity->informative;
        metric->least = quantity->least;
        benchmark_take_metric(result, metric);
    }
    metric_add_round(metric, value);
    return metric;
}

void results_add_each(Run *run, const char *benchmark, const Quantity *quantity,
                      const json_t *values, double scale)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        results_add(run, benchmark, quantity,
                    json_is_number(value) ? json_number_value(value) * scale : NAN);
    }
}

void results_set_environment(Run *run, const char *name, const char *value)
{
    if (value && *value)
        run_set_environment(run, name, value);
}

char *results_unique_name(GHashTable *uses, const char *name)
{
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name)) + 1;
    g_hash_table_insert(uses, (char *)name, GUINT_TO_POINTER(count));
    return count == 1 ? g_strdup(name) : g_strdup_printf("%s #%u", name, count);
}

double results_time_scale(const char *unit)
{
    static const struct {
        const char *unit;
        double nanoseconds;
    } scales[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"sec", 1e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (g_str_equal(unit, scales[i].unit))
            return scales[i].nanoseconds;
    }
    return 0;
}
