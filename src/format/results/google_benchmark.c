// The output of --benchmark_format=json: an entry for each repetition, then for each aggregate.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

// Every other number in an entry is a counter.
static const char *const BOOKKEEPING[] = {
    "real_time",
    "cpu_time",
    "iterations",
    "repetitions",
    "repetition_index",
    "threads",
    "family_index",
    "per_family_instance_index",
    NULL,
};
static const char *const AGGREGATES[] = {"median", "mean", "stddev", "cv", "BigO", "RMS", NULL};

// What an entry is about: a repetition of `name` or, with `aggregate`, a statistic of them.
typedef struct {
    char *name;
    const char *aggregate;
} Subject;

static Subject find_subject(const json_t *entry, const char *name, const Run *run)
{
    const char *type = json_text_member(entry, "run_type");
    const char *run_name = json_text_member(entry, "run_name");
    if (g_strcmp0(type, "aggregate") == 0 && run_name)
        return (Subject){g_strdup(run_name), json_text_member(entry, "aggregate_name") ?: ""};

    // Old versions mark an aggregate only by a suffix to the name.
    const char *suffix = strrchr(name, '_');
    if (g_strcmp0(type, "iteration") != 0 && suffix && g_strv_contains(AGGREGATES, suffix + 1)) {
        g_autofree char *stem = g_strndup(name, suffix - name);
        if (type || run_find(run, stem) || json_amount_member(entry, "iterations", 0) == 0)
            return (Subject){g_steal_pointer(&stem), suffix + 1};
    }
    return (Subject){g_strdup(name), NULL};
}

static void add_counter(Run *run, const char *name, const char *key, double value)
{
    g_autofree char *rate_unit = NULL;
    // Nothing says which way a user's own counter is better, unless it is named as a rate.
    Quantity quantity = {key, "count", MODE_TIME, SAMPLING_COUNTED, .informative = true};
    if (g_str_has_suffix(key, "_per_second")) {
        rate_unit = g_strdup_printf("%.*s/s", (int)(strlen(key) - strlen("_per_second")), key);
        quantity = (Quantity){key, rate_unit, MODE_TIME, SAMPLING_ALONE, .higher_is_better = true};
    } else if (g_str_equal(key, "allocs_per_iter")) {
        quantity = QUANTITY_ALLOCATIONS;
    } else if (g_str_equal(key, "max_bytes_used")) {
        quantity = (Quantity){"peak_heap", "bytes", MODE_MEMORY, SAMPLING_COUNTED};
    } else if (g_str_equal(key, QUANTITY_WALL_TIME.name)) {
        quantity.name = "wall_time (counter)";
    }
    results_add(run, name, &quantity, value);
}

static bool add_entry(Run *run, const char *name, const json_t *entry, GError **error)
{
    const char *unit = json_text_member(entry, "time_unit") ?: "ns";
    double scale = results_time_scale(unit);
    if (scale == 0)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "%s has the time_unit '%s'; expected ns, us, ms or s", name, unit);
    if (!results_add(run, name, &QUANTITY_WALL_TIME,
                     json_amount_member(entry, "real_time", NAN) * scale))
        return true;
    if (json_object_get(entry, "cpu_time"))
        results_add(run, name, &QUANTITY_CPU_TIME,
                    json_amount_member(entry, "cpu_time", NAN) * scale);

    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)entry, key, value) {
        if ((json_is_number(value) || json_is_null(value)) && !g_strv_contains(BOOKKEEPING, key))
            add_counter(run, name, key, json_amount_member(entry, key, NAN));
    }
    return true;
}

static bool was_abandoned(const json_t *entry, const char *name, Run *run)
{
    bool failed = json_is_true(json_object_get(entry, "error_occurred"));
    if (!failed && !json_is_true(json_object_get(entry, "skipped")))
        return false;
    diagnostics_warn(run->diagnostics, "result-dropped", name, NULL,
                     "a run that %s was left out: %s", failed ? "failed" : "was skipped",
                     json_text_member(entry, failed ? "error_message" : "skip_message")
                         ?: "no reason is given");
    return true;
}

// Takes the repetitions if `aggregate` is NULL, and otherwise that statistic of the benchmarks that
// have nothing better.
static bool add_entries(const json_t *entries, const char *aggregate, Run *run, GError **error)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *full_name = json_text_member(entry, "name");
        if (!full_name)
            return fail(error, TARE_ERROR_BAD_DATA, "benchmark %zu has no \"name\"", i + 1);
        Subject subject = find_subject(entry, full_name, run);
        g_autofree char *name = subject.name;
        if (g_strcmp0(subject.aggregate, aggregate) != 0 || (aggregate && run_find(run, name)) ||
            was_abandoned(entry, name, run))
            continue;
        if (aggregate)
            diagnostics_warn(run->diagnostics, "summary-only", NULL,
                             "to compare them, run without --benchmark_report_aggregates_only",
                             "the file has only a summary of the repetitions");
        if (!add_entry(run, name, entry, error))
            return false;
    }
    return true;
}

bool google_benchmark_read(const json_t *document, Run *run, GError **error)
{
    const json_t *context = json_object_get(document, "context");
    results_set_environment(run, "host", json_text_member(context, "host_name"));
    const json_t *entries = json_object_get(document, "benchmarks");
    return add_entries(entries, NULL, run, error) && add_entries(entries, "median", run, error) &&
           add_entries(entries, "mean", run, error);
}
