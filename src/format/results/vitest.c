// The output of `vitest bench --outputJson`: files, their groups, and a summary of each benchmark
// in milliseconds.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

bool vitest_recognise(const char *text)
{
    return results_is_object(text) && results_has_key(text, "files") &&
           results_has_key(text, "filepath") && results_has_key(text, "groups");
}

// The mean takes in the compiler's and the collector's pauses, so the median is the estimate. The
// margin of error, from thousands of samples in one process, is far less than two processes differ
// by; the distance to the upper quartile is nearer to that.
static void add_summary(const json_t *entry, const char *name, Run *run)
{
    double median = json_amount_member(entry, "median", json_amount_member(entry, "mean", NAN));
    if (!isfinite(median) || json_amount_member(entry, "sampleCount", 1) < 1) {
        results_drop(run, name, "failed", "it has no samples");
        return;
    }
    double margin = fmax(median * json_amount_member(entry, "rme", NAN) / 100,
                         json_amount_member(entry, "p75", NAN) - median);
    results_add_summary(run, name, &QUANTITY_WALL_TIME, (median - margin) * 1e6, median * 1e6,
                        (median + margin) * 1e6);
}

static bool add_group(const json_t *group, UniqueNames *names, Run *run, GError **error)
{
    const char *path = json_text_member(group, "fullName") ?: "";
    const json_t *entries = json_object_get(group, "benchmarks");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *own = json_text_member(entry, "name");
        if (!own)
            return fail(error, TARE_ERROR_BAD_DATA, "benchmark %zu of '%s' has no \"name\"", i + 1,
                        path);
        g_autofree char *name = results_qualify(path, " > ", own);
        add_summary(entry, unique_names_add(names, name), run);
    }
    return true;
}

bool vitest_read(const json_t *document, Run *run, GError **error)
{
    g_autoptr(UniqueNames) names = unique_names_new();
    const json_t *files = json_object_get(document, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *groups = json_object_get(json_array_get(files, i), "groups");
        if (json_array_size(groups) == 0)
            results_note_abort(run, "a file gave no result");
        for (size_t j = 0; j < json_array_size(groups); j++) {
            if (!add_group(json_array_get(groups, j), names, run, error))
                return false;
        }
    }
    return true;
}
