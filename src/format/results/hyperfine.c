// The output of --export-json: an entry for each command, with times in seconds.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

// hyperfine's figure can be that of an earlier command, so it decides nothing.
static const Quantity PEAK_RSS = {"peak_rss", "bytes", MODE_TIME, SAMPLING_ALONE,
                                  .informative = true};

static void warn_of_failures(const json_t *entry, const char *name, Run *run)
{
    const json_t *codes = json_object_get(entry, "exit_codes");
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const json_t *code = json_array_get(codes, i);
        if (!json_is_integer(code) || json_integer_value(code) != 0)
            diagnostics_warn(run->diagnostics, "result-failed", name,
                             "check that it does its work all the same",
                             "the times include runs that did not exit with status 0");
    }
}

static void add_entry(const json_t *entry, const char *name, Run *run)
{
    const json_t *times = json_object_get(entry, "times");
    results_add_each(run, name, &QUANTITY_WALL_TIME, times, 1e9);
    if (json_array_size(times) == 0)
        results_add(run, name, &QUANTITY_WALL_TIME,
                    json_amount_member(entry, "median", json_amount_member(entry, "mean", NAN)) *
                        1e9);
    if (!run_find(run, name))
        return;
    double cpu_s = json_amount_member(entry, "user", NAN) + json_amount_member(entry, "system", 0);
    if (isfinite(cpu_s))
        results_add(run, name, &QUANTITY_CPU_TIME, cpu_s * 1e9);
    results_add_each(run, name, &PEAK_RSS, json_object_get(entry, "memory_usage_byte"), 1);
    warn_of_failures(entry, name, run);
}

bool hyperfine_read(const json_t *document, Run *run, GError **error)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *entries = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *command = json_text_member(entry, "command");
        if (!command)
            return fail(error, TARE_ERROR_BAD_DATA, "result %zu has no \"command\"", i + 1);
        g_autofree char *name = results_unique_name(uses, command);
        add_entry(entry, name, run);
    }
    return true;
}
