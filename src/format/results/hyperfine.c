// The output of --export-json: an entry for each command, with times in seconds.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

// hyperfine's figure can be that of an earlier command, so it decides nothing.
static const Quantity PEAK_RSS = {"peak_rss", "bytes", MODE_TIME, SAMPLING_ALONE,
                                  .informative = true};

static void check_exit_code(const json_t *code, const char *name, Run *run)
{
    if (code && (!json_is_number(code) || json_number_value(code) != 0))
        diagnostics_warn(run->diagnostics, "result-failed", name,
                         "check that it does its work all the same",
                         "the times include runs that did not exit with status 0");
}

static double measured(const json_t *measurement, const char *key)
{
    return json_amount_member(json_object_get(measurement, key), "value", NAN);
}

// Version 2 has an object for each run.
static void add_measurements(const json_t *measurements, const char *name, Run *run)
{
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        const json_t *one = json_array_get(measurements, i);
        if (!results_add(run, name, &QUANTITY_WALL_TIME, measured(one, "time_wall_clock") * 1e9))
            continue;
        double cpu_s = measured(one, "time_user") + measured(one, "time_system");
        if (isfinite(cpu_s))
            results_add(run, name, &QUANTITY_CPU_TIME, cpu_s * 1e9);
        double peak_bytes = measured(one, "memory_peak_resident");
        if (isfinite(peak_bytes))
            results_add(run, name, &PEAK_RSS, peak_bytes);
        check_exit_code(json_object_get(one, "exit_code"), name, run);
    }
}

// Version 1 has an array for each quantity.
static void add_arrays(const json_t *entry, const char *name, Run *run)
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
    const json_t *codes = json_object_get(entry, "exit_codes");
    for (size_t i = 0; i < json_array_size(codes); i++)
        check_exit_code(json_array_get(codes, i), name, run);
}

bool hyperfine_read(const json_t *document, Run *run, GError **error)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *entries = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *command = json_text_member(entry, "name") ?: json_text_member(entry, "command");
        if (!command)
            return fail(error, TARE_ERROR_BAD_DATA, "result %zu has no \"command\"", i + 1);
        g_autofree char *name = results_unique_name(uses, command);
        const json_t *measurements = json_object_get(entry, "measurements");
        if (measurements)
            add_measurements(measurements, name, run);
        else
            add_arrays(entry, name, run);
    }
    return true;
}
