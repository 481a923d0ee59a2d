// The output of --benchmark-json or --benchmark-save, with times in seconds per iteration.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

bool pytest_benchmark_recognise(const char *text)
{
    return results_is_object(text) && results_has_key(text, "benchmarks") &&
           (results_has_key(text, "machine_info") || results_has_key(text, "fullname"));
}

static void add_stats(const json_t *stats, const char *name, Run *run)
{
    const json_t *rounds = json_object_get(stats, "data");
    // A list that was shortened, to keep the file small, does not stand for all the rounds.
    double count = (double)json_array_size(rounds);
    if (count > 0 && count >= json_amount_member(stats, "rounds", 0))
        results_add_each(run, name, &QUANTITY_WALL_TIME, rounds, 1e9);
    else if (results_add(run, name, &QUANTITY_WALL_TIME,
                         json_amount_member(stats, "median", NAN) * 1e9))
        diagnostics_warn(run->diagnostics, "summary-only", NULL,
                         "to compare them, use --benchmark-json or --benchmark-save-data",
                         "the file has only a summary of the rounds");
}

bool pytest_benchmark_read(const json_t *document, Run *run, GError **error)
{
    const json_t *machine = json_object_get(document, "machine_info");
    const json_t *cpu = json_object_get(machine, "cpu");
    results_set_environment(run, "host", json_text_member(machine, "node"));
    results_set_environment(run, "python", json_text_member(machine, "python_version"));
    results_set_environment(run, "cpu",
                            json_text_member(cpu, "brand_raw") ?: json_text_member(cpu, "brand"));

    g_autoptr(UniqueNames) names = unique_names_new();
    const json_t *entries = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *test = json_text_member(entry, "fullname") ?: json_text_member(entry, "name");
        if (!test)
            return fail(error, TARE_ERROR_BAD_DATA, "benchmark %zu has no \"fullname\"", i + 1);
        add_stats(json_object_get(entry, "stats"), unique_names_add(names, test), run);
    }
    return true;
}
