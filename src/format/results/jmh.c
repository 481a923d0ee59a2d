// The output of JMH's `-rf json`: an entry for each benchmark, mode and set of parameters, with the
// score of every measured iteration of every fork.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

// JMH divides a thread's total by its operations, so a few bytes come and go.
static const Quantity ALLOCATED_BYTES = {"allocated_bytes", "bytes", MODE_MEMORY, SAMPLING_COUNTED,
                                         .least = 8};

// Turns a score into the quantity: `scale` times it, or `scale` over it.
typedef struct {
    double scale;
    bool inverse;
} Conversion;

bool jmh_recognise(const char *text)
{
    return text[strspn(text, " \t\n")] == '[' && results_has_key(text, "benchmark") &&
           results_has_key(text, "primaryMetric");
}

// Throughput is that of all threads together, and becomes the time that one takes for an operation.
static Conversion to_nanoseconds(const char *unit, double threads)
{
    if (g_str_has_prefix(unit, "ops/"))
        return (Conversion){threads * results_time_scale(unit + strlen("ops/")), true};
    g_autofree char *time = g_strndup(unit, strcspn(unit, "/"));
    return (Conversion){g_str_has_suffix(unit, "/op") ? results_time_scale(time) : 0, false};
}

static double convert(Conversion conversion, const json_t *score)
{
    double value = json_is_number(score) ? json_number_value(score) : NAN;
    return conversion.inverse ? conversion.scale / value : conversion.scale * value;
}

// The mode "sample" has, for an iteration, pairs of a time and how often it was seen.
static double histogram_mean(const json_t *pairs)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        double times = json_number_value(json_array_get(pair, 1));
        sum += json_number_value(json_array_get(pair, 0)) * times;
        count += times;
    }
    return sum / count;
}

static void add_scores(const json_t *metric, Conversion conversion, const Quantity *quantity,
                       const char *name, Run *run)
{
    const json_t *forks =
        json_object_get(metric, "rawData") ?: json_object_get(metric, "rawDataHistogram");
    for (size_t i = 0; i < json_array_size(forks); i++) {
        const json_t *iterations = json_array_get(forks, i);
        for (size_t j = 0; j < json_array_size(iterations); j++) {
            const json_t *score = json_array_get(iterations, j);
            results_add(run, name, quantity,
                        json_is_array(score) ? histogram_mean(score) * conversion.scale
                                             : convert(conversion, score));
        }
    }
    if (json_array_size(json_array_get(forks, 0)) > 0)
        return;
    const json_t *bounds = json_object_get(metric, "scoreConfidence");
    results_add_summary(run, name, quantity,
                        convert(conversion, json_array_get(bounds, conversion.inverse ? 1 : 0)),
                        convert(conversion, json_object_get(metric, "score")),
                        convert(conversion, json_array_get(bounds, conversion.inverse ? 0 : 1)));
}

static bool add_entry(const json_t *entry, const char *name, Run *run, GError **error)
{
    const json_t *primary = json_object_get(entry, "primaryMetric");
    const char *unit = json_text_member(primary, "scoreUnit") ?: "";
    Conversion conversion = to_nanoseconds(unit, json_amount_member(entry, "threads", 1));
    if (conversion.scale == 0)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "%s has the scoreUnit '%s'; expected one such as us/op or ops/s", name, unit);
    add_scores(primary, conversion, &QUANTITY_WALL_TIME, name, run);
    if (!run_find(run, name)) {
        results_drop(run, name, "failed", "it has no score");
        return true;
    }
    // From `-prof gc`. Before JMH 1.37 a dot stood in front of the name.
    const json_t *others = json_object_get(entry, "secondaryMetrics");
    const json_t *allocated = json_object_get(others, "gc.alloc.rate.norm")
                                  ?: json_object_get(others, "·gc.alloc.rate.norm");
    if (allocated)
        add_scores(allocated, (Conversion){1}, &ALLOCATED_BYTES, name, run);
    return true;
}

// "package.Class.method:size=10,kind=list"
static char *name_of(const json_t *entry)
{
    GString *name = g_string_new(json_text_member(entry, "benchmark"));
    const char *key = NULL, *separator = ":";
    json_t *value = NULL;
    json_object_foreach (json_object_get(entry, "params"), key, value) {
        g_string_append_printf(name, "%s%s=%s", separator, key, json_string_value(value) ?: "");
        separator = ",";
    }
    return g_string_free(name, false);
}

// The names that the file has in more than one mode.
static GHashTable *find_names_of_several_modes(const json_t *entries)
{
    g_autoptr(GHashTable) modes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTable *several = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *mode = json_text_member(entry, "mode") ?: "";
        char *name = name_of(entry);
        const char *earlier = g_hash_table_lookup(modes, name);
        if (earlier && !g_str_equal(earlier, mode))
            g_hash_table_add(several, g_strdup(name));
        g_hash_table_insert(modes, name, (char *)mode);
    }
    return several;
}

bool jmh_read(const json_t *document, Run *run, GError **error)
{
    if (!json_is_array(document))
        return fail(error, TARE_ERROR_BAD_DATA, "expected a list of benchmarks");
    results_set_environment(run, "java",
                            json_text_member(json_array_get(document, 0), "jdkVersion"));
    g_autoptr(UniqueNames) names = unique_names_new();
    g_autoptr(GHashTable) of_several_modes = find_names_of_several_modes(document);
    for (size_t i = 0; i < json_array_size(document); i++) {
        const json_t *entry = json_array_get(document, i);
        if (!json_text_member(entry, "benchmark"))
            return fail(error, TARE_ERROR_BAD_DATA, "entry %zu has no \"benchmark\"", i + 1);
        g_autofree char *plain = name_of(entry);
        g_autofree char *name =
            g_hash_table_contains(of_several_modes, plain)
                ? g_strdup_printf("%s [%s]", plain, json_text_member(entry, "mode") ?: "")
                : g_strdup(plain);
        if (!add_entry(entry, unique_names_add(names, name), run, error))
            return false;
    }
    return true;
}
