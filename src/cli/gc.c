// tare gc
#include "base/error.h"
#include "base/files.h"
#include "base/units.h"
#include "cli/output.h"
#include "cli/project.h"
#include "store/store.h"
#include "workspace/workspace.h"

enum { DEFAULT_KEEP = 50 };

typedef struct {
    GArray *removed, *thinned; // of run ids
    int64_t bytes;
    size_t trees;
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    g_array_unref(sweep->removed);
    g_array_unref(sweep->thinned);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static bool choose_runs(const Arguments *arguments, Store *store, Sweep *sweep, GError **error)
{
    const char *text = arguments_value(arguments, "keep");
    guint64 keep = DEFAULT_KEEP;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, &keep, NULL))
        return fail(error, TARE_ERROR_USAGE, "--keep: '%s' is not a number of runs", text);
    g_autoptr(GArray) runs = store_list(store, error);
    for (size_t i = 0; runs && i + keep < runs->len; i++) {
        const RunSummary *run = &g_array_index(runs, RunSummary, i);
        int64_t profile_bytes = store_profile_bytes(store, run->id);
        sweep->bytes += profile_bytes;
        if (!run->commit || run->dirty || arguments_has(arguments, "history"))
            g_array_append_val(sweep->removed, run->id);
        else if (profile_bytes > 0)
            g_array_append_val(sweep->thinned, run->id);
    }
    return runs != NULL;
}

static json_t *ids_json(const GArray *ids)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ids->len; i++)
        json_array_append_new(list, json_integer(g_array_index(ids, int64_t, i)));
    return list;
}

static int gc(const Arguments *arguments, GError **error)
{
    Style style;
    bool dry_run = arguments_has(arguments, "dry-run");
    g_autoptr(Project) project = project_find(arguments);
    g_auto(Sweep) sweep = {g_array_new(false, false, sizeof(int64_t)),
                           g_array_new(false, false, sizeof(int64_t))};
    if (!output_plain_style(arguments, &style, error))
        return EXIT_UNABLE;
    // Trees go first: on a full disk, that makes the room that the store needs to shrink.
    g_autoptr(Store) store = store_open(project->store, false, error);
    if (!store || !choose_runs(arguments, store, &sweep, error) ||
        !workspace_prune(project->store, dry_run, &sweep.trees, &sweep.bytes, error) ||
        (!dry_run && !store_prune(store, sweep.removed, sweep.thinned, error)))
        return EXIT_UNABLE;

    g_autofree char *size = format_quantity(sweep.bytes, "bytes");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %zu built trees, %u runs and the profiles of %u more: %s\n",
                    dry_run ? "Would remove" : "Removed", sweep.trees, sweep.removed->len,
                    sweep.thinned->len, size);
    g_autoptr(json_t) removed =
        json_pack("{s:b, s:I, s:o, s:o, s:I}", "dry_run", dry_run, "trees", (json_int_t)sweep.trees,
                  "runs", ids_json(sweep.removed), "profiles", ids_json(sweep.thinned), "bytes",
                  (json_int_t)sweep.bytes);
    return output_plain(arguments, &style, text, "removed", removed, NULL, error);
}

const Subcommand SUBCOMMAND_GC = {
    .name = "gc",
    .summary = "prune the store",
    .examples = "tare gc --dry-run              what it would remove\n"
                "tare gc                        built trees, old profiles and old scratch runs\n"
                "tare gc --keep 10 --history    everything but the last ten runs\n",
    .usage = "",
    .details = "The newest runs stay whole. An older run of a commit keeps its figures, for\n"
               "`tare log`, and loses its profiles. Older runs of uncommitted work are removed.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE,
    .flags = (const Flag[]){{"dry-run", NULL, "only say what would go"},
                            {"keep", "N", "how many of the newest runs stay whole (default 50)"},
                            {"history", NULL, "also remove older runs of commits"},
                            {0}},
    .run = gc,
};
