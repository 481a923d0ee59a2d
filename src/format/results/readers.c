#include "format/results/readers.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>

enum { MOST_METRICS = 256, LONGEST_REASON = 300, LONGEST_SCOPE = 1024 };

const Quantity QUANTITY_WALL_TIME = {"wall_time", "ns", MODE_TIME, SAMPLING_ALONE};
const Quantity QUANTITY_CPU_TIME = {"cpu_time", "ns", MODE_TIME, SAMPLING_ALONE, .secondary = true};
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
        metric->secondary = quantity->secondary;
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

void results_add_summary(Run *run, const char *benchmark, const Quantity *quantity, double low,
                         double value, double high)
{
    Metric *metric = results_add(run, benchmark, quantity, value);
    bool is_enclosed = low <= value && value <= high && low < high && isfinite(high - low);
    if (!metric || !is_enclosed || metric->rounds->len > 1)
        return;
    metric->sampling = SAMPLING_SUMMARY;
    low = fmax(low, fmin(value, 0));
    g_array_prepend_val(metric->rounds, low);
    metric_add_round(metric, high);
}

void results_set_environment(Run *run, const char *name, const char *value)
{
    if (value && *value)
        run_set_environment(run, name, value);
}

void results_drop(Run *run, const char *benchmark, const char *fate, const char *reason)
{
    g_autofree char *text = g_strstrip(text_shorten(reason ?: "", LONGEST_REASON));
    diagnostics_warn(run->diagnostics, CODE_DROPPED, benchmark, NULL,
                     "a run that %s was left out%s%s", fate, *text ? ": " : "", text);
}

void results_note_abort(Run *run, const char *cause)
{
    g_autofree char *text = text_shorten(cause, LONGEST_REASON);
    diagnostics_warn(run->diagnostics, CODE_ABORTED, NULL, NULL,
                     "%s did not end well, so results may be missing: %s", run->source, text);
}

void results_fail(Run *run, const char *benchmark, const char *cause)
{
    Benchmark *result = run_benchmark(run, benchmark);
    g_autoptr(GError) error = g_error_new_literal(TARE_ERROR, TARE_ERROR_FAILED, cause);
    benchmark_fail(result, error);
    g_ptr_array_set_size(result->metrics, 0);
}

char *results_qualify(const char *scope, const char *separator, const char *name)
{
    g_autofree char *start = g_utf8_make_valid(scope, (gssize)strnlen(scope, LONGEST_SCOPE));
    return g_strconcat(start, *start ? separator : "", name, NULL);
}

// From each name given out to the last number that a namesake of it got.
UniqueNames *unique_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

const char *unique_names_add(UniqueNames *names, const char *name)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
    char *unique = g_strdup(name);
    if (number > 0) {
        while (g_hash_table_contains(names, unique)) {
            g_free(unique);
            unique = g_strdup_printf("%s #%u", name, ++number);
        }
        g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(number));
    }
    g_hash_table_insert(names, unique, GUINT_TO_POINTER(1));
    return unique;
}

double results_time_scale(const char *unit)
{
    static const struct {
        const char *unit;
        double nanoseconds;
    } scales[] = {{"ps", 1e-3}, {"ns", 1},  {"us", 1e3},  {"µs", 1e3},   {"\u03bcs", 1e3},
                  {"ms", 1e6},  {"s", 1e9}, {"sec", 1e9}, {"min", 60e9}, {"hr", 3600e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (g_str_equal(unit, scales[i].unit))
            return scales[i].nanoseconds;
    }
    return 0;
}
