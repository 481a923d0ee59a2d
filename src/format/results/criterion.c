// Criterion's samples: in the messages of `cargo criterion --message-format=json`, and in its
// directory, where GROUP/FUNCTION/VALUE/new/ has the last run of each benchmark. The directory is
// read by rewriting it as those messages.
#include "base/error.h"
#include "base/files.h"
#include "format/results/readers.h"
#include "format/results/results.h"

#include <math.h>

enum { DEEPEST_BENCHMARK = 3, LARGEST_FILE = 64 << 20 };
// For a file that was taken from its directory, and so from its name.
static const char NAMELESS[] = "benchmark";

static void add_samples(const json_t *iterations, const json_t *totals, const char *unit,
                        const char *name, Run *run)
{
    // Criterion can be given another measurement than time, such as cycles.
    double scale = results_time_scale(unit);
    Quantity other = {unit, "count", MODE_TIME, SAMPLING_ALONE};
    for (size_t i = 0; i < json_array_size(totals); i++) {
        const json_t *total = json_array_get(totals, i);
        double each = (json_is_number(total) ? json_number_value(total) : NAN) /
                      json_number_value(json_array_get(iterations, i));
        results_add(run, name, scale ? &QUANTITY_WALL_TIME : &other, each * (scale ?: 1));
    }
    if (!run_find(run, name))
        results_drop(run, name, "failed", "it has no samples");
}

bool criterion_read_object(const json_t *object, UniqueNames *names, Run *run)
{
    const json_t *totals =
        json_object_get(object, "measured_values") ?: json_object_get(object, "times");
    const json_t *median = json_object_get(object, "median");
    const json_t *bounds = json_object_get(median, "confidence_interval");
    if (!totals && !bounds)
        return false;
    const char *name = unique_names_add(names, json_text_member(object, "id") ?: NAMELESS);
    if (totals)
        add_samples(json_object_get(object, "iteration_count") ?: json_object_get(object, "iters"),
                    totals, json_text_member(object, "unit") ?: "ns", name, run);
    else
        results_add_summary(run, name, &QUANTITY_WALL_TIME,
                            json_amount_member(bounds, "lower_bound", NAN),
                            json_amount_member(median, "point_estimate", NAN),
                            json_amount_member(bounds, "upper_bound", NAN));
    return true;
}

static bool holds_samples(const char *directory)
{
    return directory_has(directory, "sample.json") && directory_has(directory, "benchmark.json");
}

static void find_samples(const char *directory, unsigned depth, GPtrArray *found)
{
    g_autofree char *latest = g_build_filename(directory, "new", NULL);
    if (holds_samples(latest))
        g_ptr_array_add(found, g_steal_pointer(&latest));
    g_autoptr(GDir) listing = depth < DEEPEST_BENCHMARK ? g_dir_open(directory, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            find_samples(path, depth + 1, found);
    }
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

// The directory itself if it is one baseline of one benchmark, or else the last runs below it.
static GPtrArray *list_samples(const char *directory)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    if (holds_samples(directory))
        g_ptr_array_add(found, g_strdup(directory));
    else
        find_samples(directory, 0, found);
    g_ptr_array_sort(found, compare_paths);
    return found;
}

bool results_is_directory(const char *path)
{
    g_autoptr(GPtrArray) found = list_samples(path);
    return found->len > 0;
}

static json_t *load(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *text = file_read_text(path, LARGEST_FILE, error);
    json_t *document = text ? results_parse_json(text, error) : NULL;
    if (text && !document)
        g_prefix_error(error, "%s: ", path);
    return document;
}

static bool append_message(GString *out, const char *directory, GError **error)
{
    g_autoptr(json_t) identity = load(directory, "benchmark.json", error);
    g_autoptr(json_t) samples = identity ? load(directory, "sample.json", error) : NULL;
    if (!samples)
        return false;
    g_autoptr(json_t) message = json_pack("{s:s, s:O, s:O, s:O}", "reason", "benchmark-complete",
                                          "id", json_object_get(identity, "full_id"),
                                          "measured_values", json_object_get(samples, "times"),
                                          "iteration_count", json_object_get(samples, "iters"));
    if (!message)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "%s: not as Criterion 0.3 and later write it; give tare what `cargo bench` "
                    "prints instead",
                    directory);
    json_append_exact(out, message);
    g_string_append_c(out, '\n');
    return true;
}

GBytes *results_load_directory(const char *path, GError **error)
{
    g_autoptr(GPtrArray) found = list_samples(path);
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < found->len; i++) {
        if (!append_message(out, found->pdata[i], error))
            return NULL;
    }
    return g_string_free_to_bytes(g_steal_pointer(&out));
}
