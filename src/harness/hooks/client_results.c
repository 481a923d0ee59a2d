#include "harness/hooks/client_results.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "format/results/readers.h"

#include <math.h>

enum {
    LARGEST_FILE_BYTES = 64 << 20,
    COARSE_BELOW_NS = 10000, // where a whole nanosecond is over 0.01%
};

static void timing_clear(void *timing)
{
    g_free(((ClientTiming *)timing)->name);
}

GArray *client_timings_new(void)
{
    GArray *timings = g_array_new(false, false, sizeof(ClientTiming));
    g_array_set_clear_func(timings, timing_clear);
    return timings;
}

// The Rust and Go clients round each round's time down to whole nanoseconds, but not the total, and
// their median may lie half way between two. Where a round is one call, that is what the clock
// gave.
static double unrounded(const json_t *stats, double median_ns, double mean_ns)
{
    double per_round = json_amount_member(stats, "iter_per_round", 1);
    if (fmod(median_ns, 0.5) != 0 || median_ns >= COARSE_BELOW_NS || per_round <= 1)
        return median_ns;
    double from_total_ns = json_amount_member(stats, "total_time", NAN) * 1e9 /
                           json_amount_member(stats, "rounds", NAN) / per_round;
    bool is_plausible = from_total_ns >= json_amount_member(stats, "min_ns", 0) &&
                        from_total_ns <= json_amount_member(stats, "max_ns", INFINITY) + 1;
    return is_plausible ? from_total_ns : mean_ns;
}

static bool add_benchmark(const json_t *benchmark, GArray *timings, GError **error)
{
    const char *name = json_text_member(benchmark, "uri") ?: json_text_member(benchmark, "name");
    const json_t *stats = json_object_get(benchmark, "stats");
    // The C++ client gives a benchmark that was skipped NaN, which has been read as null.
    if (name && json_is_null(json_object_get(stats, "median_ns"))) {
        g_array_append_vals(timings, &(ClientTiming){g_strdup(name), NAN, 1}, 1);
        return true;
    }
    double median_ns = json_amount_member(stats, "median_ns", -1);
    double mean_ns = json_amount_member(stats, "mean_ns", median_ns);
    if (!name || median_ns < 0 || mean_ns < 0)
        return fail(error, TARE_ERROR_FAILED, "a benchmark lacks its uri or its stats.median_ns");

    // `rounds` is what pytest planned, and not what it had time for.
    double iterations = json_amount_member(stats, "total_time", 0) * 1e9 / mean_ns;
    median_ns = unrounded(stats, median_ns, mean_ns);
    ClientTiming timing = {
        .name = g_strdup(name),
        // Most calls may be too quick for the client's clock.
        .wall_ns = median_ns > 0 ? median_ns : mean_ns,
        .iterations = isfinite(iterations) ? MAX(iterations, 1) : 1,
    };
    g_array_append_val(timings, timing);
    return true;
}

bool client_results_parse(const char *text, size_t length, GArray *timings, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *ended = g_strndup(text, length);
    g_autoptr(json_t) document = results_parse_json(ended, &cause);
    if (!document)
        return fail(error, TARE_ERROR_FAILED, "%s", cause->message);
    const char *instrument = json_text_member(json_object_get(document, "instrument"), "type");
    if (instrument && !g_str_equal(instrument, "walltime"))
        return true;

    const json_t *benchmarks = json_object_get(document, "benchmarks");
    if (!json_is_array(benchmarks))
        return fail(error, TARE_ERROR_FAILED, "it has no list of benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        if (!add_benchmark(json_array_get(benchmarks, i), timings, error))
            return false;
    }
    return true;
}

// Files are named by process id, so this is the order in which they were started.
static int by_number(const void *left, const void *right)
{
    const char *a = *(char *const *)left;
    const char *b = *(char *const *)right;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

bool client_results_read(const char *profile_folder, GArray *timings, GError **error)
{
    g_autofree char *folder = g_build_filename(profile_folder, "results", NULL);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (g_str_has_suffix(name, ".json"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, by_number);

    for (size_t i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *text = file_read_text(paths->pdata[i], LARGEST_FILE_BYTES, &cause);
        if (!text)
            return fail(error, TARE_ERROR_FAILED, "its results were not read: %s; divide the suite",
                        cause->message);
        if (!client_results_parse(text, strlen(text), timings, &cause))
            return fail(error, TARE_ERROR_FAILED, "wrote a malformed result file: %s",
                        cause->message);
    }
    return true;
}
