// The output of --benchmark_format=json: an entry for each repetition, then for each aggregate.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

static const double CLOCKS_AGREE_WITHIN = 0.02;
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

bool google_benchmark_recognise(const char *text)
{
    return results_is_object(text) && results_has_key(text, "benchmarks") &&
           (results_has_key(text, "context") || results_has_key(text, "real_time"));
}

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

// Two benchmarks may have one name; their places in the program's list tell them apart. Keys sort
// in that order, whichever order they ran in.
static char *identity_of(const json_t *entry, const char *name)
{
    return g_strdup_printf("%020.0f %020.0f %s", json_amount_member(entry, "family_index", 0),
                           json_amount_member(entry, "per_family_instance_index", 0), name);
}

static int compare_identities(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

// From each identity to a name of its own.
static GTree *name_entries(const json_t *entries, UniqueNames *names)
{
    g_autoptr(GTree) given = g_tree_new_full(compare_identities, NULL, g_free, NULL);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = json_text_member(entry, "run_name") ?: json_text_member(entry, "name");
        if (name && json_object_get(entry, "family_index"))
            g_tree_insert(given, identity_of(entry, name), (char *)name);
    }
    GTree *unique = g_tree_new_full(compare_identities, NULL, g_free, NULL);
    for (GTreeNode *node = g_tree_node_first(given); node; node = g_tree_node_next(node))
        g_tree_insert(unique, g_strdup(g_tree_node_key(node)),
                      (char *)unique_names_add(names, g_tree_node_value(node)));
    return unique;
}

static bool is_timed_by_the_wall(const char *name)
{
    return strstr(name, "/real_time") || strstr(name, "/manual_time");
}

// Rates are per second of CPU time unless the benchmark asks otherwise. Where the two clocks part,
// as with threads or waiting, such a rate can fall while the work is done sooner.
static bool has_misleading_rates(const json_t *entry, const char *name)
{
    double cpu_share =
        json_amount_member(entry, "cpu_time", NAN) / json_amount_member(entry, "real_time", NAN);
    return !is_timed_by_the_wall(name) && fabs(cpu_share - 1) > CLOCKS_AGREE_WITHIN;
}

// One thread's CPU time is its wall time less what a busy machine adds.
static bool suits_cpu_time(const json_t *entry, const char *name)
{
    return json_object_get(entry, "cpu_time") && json_amount_member(entry, "threads", 1) == 1 &&
           !is_timed_by_the_wall(name) && !strstr(name, "/process_time");
}

static void add_counter(Run *run, const char *name, const json_t *entry, const char *key)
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
    Metric *metric = results_add(run, name, &quantity, json_amount_member(entry, key, NAN));
    if (metric && rate_unit)
        metric->informative |= has_misleading_rates(entry, name);
}

static bool add_entry(Run *run, const char *name, const json_t *entry, GError **error)
{
    const char *unit = json_text_member(entry, "time_unit") ?: "ns";
    double scale = results_time_scale(unit);
    if (scale == 0)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "%s has the time_unit '%s'; expected ns, us, ms or s", name, unit);
    Quantity wall_time = QUANTITY_WALL_TIME, cpu_time = QUANTITY_CPU_TIME;
    wall_time.secondary = suits_cpu_time(entry, name);
    cpu_time.secondary = !wall_time.secondary;
    // The benchmark's own clock may be a GPU's.
    cpu_time.informative = strstr(name, "/manual_time");
    if (!results_add(run, name, &wall_time, json_amount_member(entry, "real_time", NAN) * scale))
        return true;
    if (json_object_get(entry, "cpu_time"))
        results_add(run, name, &cpu_time, json_amount_member(entry, "cpu_time", NAN) * scale);

    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)entry, key, value) {
        if ((json_is_number(value) || json_is_null(value)) && !g_strv_contains(BOOKKEEPING, key))
            add_counter(run, name, entry, key);
    }
    return true;
}

static bool was_abandoned(const json_t *entry, const char *name, Run *run)
{
    bool failed = json_is_true(json_object_get(entry, "error_occurred"));
    if (!failed && !json_is_true(json_object_get(entry, "skipped")))
        return false;
    results_drop(run, name, failed ? "failed" : "was skipped",
                 json_text_member(entry, failed ? "error_message" : "skip_message"));
    return true;
}

// Takes the repetitions if `aggregate` is NULL, and otherwise that statistic of the benchmarks that
// have nothing better.
static bool add_entries(const json_t *entries, GTree *names, const char *aggregate, Run *run,
                        GError **error)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *full_name = json_text_member(entry, "name");
        if (!full_name)
            return fail(error, TARE_ERROR_BAD_DATA, "benchmark %zu has no \"name\"", i + 1);
        Subject subject = find_subject(entry, full_name, run);
        g_autofree char *given = subject.name;
        g_autofree char *identity = identity_of(entry, given);
        const char *name = g_tree_lookup(names, identity) ?: given;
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
    g_autoptr(UniqueNames) unique = unique_names_new();
    g_autoptr(GTree) names = name_entries(entries, unique);
    return add_entries(entries, names, NULL, run, error) &&
           add_entries(entries, names, "median", run, error) &&
           add_entries(entries, names, "mean", run, error);
}
