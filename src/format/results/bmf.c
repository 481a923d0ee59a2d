// Bencher Metric Format: {"benchmark": {"measure": {"value": 1, "lower_value": 0, "upper_value":
// 2}}}. It gives no units; those of Bencher's built-in measures are at
// https://bencher.dev/docs/explanation/benchmarking/.
#include "format/results/readers.h"

#include <math.h>

typedef struct {
    const char *slug;
    Quantity quantity;
    double scale;
} Measure;

static const Measure MEASURES[] = {
    {"latency", {"wall_time", "ns", MODE_TIME, SAMPLING_ALONE}, 1},
    {"throughput",
     {"ops_per_second", "ops/s", MODE_TIME, SAMPLING_ALONE, .higher_is_better = true},
     1},
    {"build-time", {"build_time", "ns", MODE_TIME, SAMPLING_ALONE}, 1e9},
    {"file-size", {"file_bytes", "bytes", MODE_SIZE, SAMPLING_COUNTED}, 1},
    {"instructions", {"instructions", "count", MODE_INSTRUCTIONS, SAMPLING_COUNTED}, 1},
};

#define KEY "\\s*+\"([^\"\\\\]++|\\\\.)*+\"\\s*+:\\s*+"

// The first benchmark that has a measure decides.
bool bmf_recognise(const char *text)
{
    return g_regex_match_simple("\\s*+\\{(" KEY "\\{\\s*+\\}\\s*+,)*+(" KEY "\\{){2}"
                                "\\s*+\"(lower_|upper_)?value\"",
                                text, G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

// A measure may be given by its name, "File Size", or its slug, "file-size".
static Measure find_measure(const char *name)
{
    g_autofree char *slug = g_strdelimit(g_ascii_strdown(name, -1), " _", '-');
    for (size_t i = 0; i < G_N_ELEMENTS(MEASURES); i++) {
        if (g_str_equal(slug, MEASURES[i].slug))
            return MEASURES[i];
    }
    // Nothing says which way a user's own measure is better.
    return (Measure){name, {name, "count", MODE_TIME, SAMPLING_ALONE, .informative = true}, 1};
}

static void add_measures(json_t *measures, const char *benchmark, Run *run)
{
    const char *name = NULL;
    json_t *figures = NULL;
    json_object_foreach (measures, name, figures) {
        Measure measure = find_measure(name);
        const Benchmark *known = run_find(run, benchmark);
        if (known && benchmark_metric(known, measure.quantity.name))
            continue;
        results_add_summary(run, benchmark, &measure.quantity,
                            json_amount_member(figures, "lower_value", NAN) * measure.scale,
                            json_amount_member(figures, "value", NAN) * measure.scale,
                            json_amount_member(figures, "upper_value", NAN) * measure.scale);
    }
}

bool bmf_read(char *text, Run *run, GError **error)
{
    g_autoptr(json_t) members = results_parse_members(text, error);
    g_autoptr(UniqueNames) names = unique_names_new();
    for (size_t i = 0; i < json_array_size(members); i += 2) {
        const char *name = unique_names_add(names, json_string_value(json_array_get(members, i)));
        add_measures(json_array_get(members, i + 1), name, run);
        if (!run_find(run, name))
            results_drop(run, name, "failed", "it has no value");
    }
    return members != NULL;
}
