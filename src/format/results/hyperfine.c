// The output of --export-json: an entry for each command, with times in seconds.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

// hyperfine's figure can be that of an earlier command, so it decides nothing.
static const Quantity PEAK_RSS = {"peak_rss", "bytes", MODE_TIME, SAMPLING_ALONE,
                                  .informative = true};

// A shell's statuses from here on mean that the command could not start, or was killed.
enum { FIRST_ABNORMAL_STATUS = 126 };

// How the runs of one command ended.
typedef struct {
    size_t runs, failures;
    double worst; // status
} Endings;

bool hyperfine_recognise(const char *text)
{
    return results_is_object(text) && results_has_key(text, "results") &&
           results_has_key(text, "command");
}

// hyperfine writes null for a run that a signal ended.
static void count_ending(Endings *endings, const json_t *code)
{
    if (!code)
        return;
    double status = json_is_number(code) ? fabs(json_number_value(code)) : INFINITY;
    endings->runs++;
    endings->failures += status != 0;
    endings->worst = fmax(endings->worst, status);
}

// Some commands, such as grep and diff, do their work and exit with 1. The two sides of a
// comparison ended alike if they have the same message.
static void report_endings(const Endings *endings, const char *name, Run *run)
{
    if (endings->worst >= FIRST_ABNORMAL_STATUS) {
        run_remove(run, name);
        results_drop(run, name, "failed", "the command could not start, or was killed");
    } else if (endings->failures > 0) {
        diagnostics_warn(run->diagnostics, CODE_EXIT_STATUS, name,
                         "check that it does its work all the same", "%s exited with status %.0f",
                         endings->failures == endings->runs ? "every run" : "some runs",
                         endings->worst);
    }
}

static double measured(const json_t *measurement, const char *key)
{
    return json_amount_member(json_object_get(measurement, key), "value", NAN);
}

// Version 2 has an object for each run.
static void add_measurements(const json_t *measurements, const char *name, Run *run,
                             Endings *endings)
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
        count_ending(endings, json_object_get(one, "exit_code"));
    }
}

// Version 1 has an array for each quantity.
static void add_arrays(const json_t *entry, const char *name, Run *run, Endings *endings)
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
        count_ending(endings, json_array_get(codes, i));
}

bool hyperfine_read(const json_t *document, Run *run, GError **error)
{
    g_autoptr(UniqueNames) names = unique_names_new();
    const json_t *entries = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *command = json_text_member(entry, "name") ?: json_text_member(entry, "command");
        if (!command)
            return fail(error, TARE_ERROR_BAD_DATA, "result %zu has no \"command\"", i + 1);
        const char *name = unique_names_add(names, command);
        Endings endings = {0};
        const json_t *measurements = json_object_get(entry, "measurements");
        if (measurements)
            add_measurements(measurements, name, run, &endings);
        else
            add_arrays(entry, name, run, &endings);
        report_endings(&endings, name, run);
    }
    return true;
}
