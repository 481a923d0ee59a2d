#include "cli/source.h"

#include "base/error.h"
#include "cli/output.h"
#include "cli/project.h"
#include "format/format.h"
#include "format/results/results.h"
#include "git/revisions.h"
#include "measure/selection.h"
#include "store/saved.h"
#include "store/store.h"
#include "workspace/sources.h"

#include <string.h>

static bool load_file(Source *source, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = format_load(path, source->diagnostics, error);
    if (!bytes)
        return false;
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    if (saved_recognise(data, size)) {
        g_autoptr(Record) record = saved_parse(data, size, error);
        if (!record) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
        source->run = g_steal_pointer(&record->runs[record->run_count - 1]);
        source->base = g_steal_pointer(&record->runs[0]);
        source->between = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
        for (size_t i = 1; i + 1 < record->run_count; i++)
            g_ptr_array_add(source->between, g_steal_pointer(&record->runs[i]));
        source->is_shard = record->shard_count > 1;
        return true;
    }
    g_auto(FileContents) contents = {0};
    if (!format_read(bytes, path, &contents, source->diagnostics, error))
        return false;
    source->run = g_steal_pointer(&contents.run);
    source->profile = g_steal_pointer(&contents.profile);
    if (source->run && !source->run->label)
        source->run->label = g_strdup(path);
    return true;
}

// The latest run of that commit, or of any if it is NULL; 0 if there is none.
static int64_t latest_run(const GArray *runs, const char *commit)
{
    for (size_t i = runs->len; i-- > 0;) {
        const RunSummary *run = &g_array_index(runs, RunSummary, i);
        if (!commit || (!run->dirty && g_strcmp0(run->commit, commit) == 0))
            return run->id;
    }
    return 0;
}

static int64_t find_run(Store *store, const Project *project, const char *word, GError **error)
{
    // Seven digits are more likely the start of a hash.
    gint64 id = 0;
    if (word && strlen(word) < 7 && g_ascii_string_to_signed(word, 10, 1, G_MAXINT64, &id, NULL))
        return id;
    bool latest = !word || g_str_equal(word, "latest");
    g_autofree char *commit =
        !latest && project->root ? git_resolve(project->root, word, NULL) : NULL;
    if (!latest && !commit) {
        fail(error, TARE_ERROR_USAGE,
             "'%s' is no file, no run's number and no revision; "
             "`tare log` lists the stored runs, and --filter picks a benchmark of one",
             word);
        return 0;
    }
    g_autoptr(GArray) runs = store_list(store, error);
    id = runs ? latest_run(runs, commit) : 0;
    if (runs && !id)
        fail(error, TARE_ERROR_USAGE,
             "no run%s%s is stored in %s; `tare run` and `tare compare` "
             "store them",
             commit ? " of " : "", commit ? word : "", project->store);
    return id;
}

static bool load_stored(Source *source, const Arguments *arguments, const char *word,
                        GError **error)
{
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(Store) store = store_open(project->store, false, error);
    int64_t id = store ? find_run(store, project, word, error) : 0;
    return id && (source->run = store_load(store, id, error));
}

static bool is_filtered_out(const Benchmark *benchmark, const void *filters)
{
    return !filters_match(filters, benchmark->name) &&
           !(benchmark->suite && filters_match(filters, benchmark->suite));
}

Source *source_load(const Arguments *arguments, const char *word, GError **error)
{
    g_autoptr(Source) source = g_new0(Source, 1);
    source->diagnostics = diagnostics_new();
    bool is_file =
        word && (g_str_equal(word, "-") ||
                 (g_file_test(word, G_FILE_TEST_EXISTS) &&
                  (!g_file_test(word, G_FILE_TEST_IS_DIR) || results_is_directory(word))));
    if (!(is_file ? load_file(source, word, error) : load_stored(source, arguments, word, error)))
        return NULL;
    const char *const *filters = arguments_values(arguments, "filter");
    if (source->base)
        run_remove_where(source->base, is_filtered_out, filters);
    for (size_t i = 0; source->between && i < source->between->len; i++)
        run_remove_where(source->between->pdata[i], is_filtered_out, filters);
    if (source->run)
        run_remove_where(source->run, is_filtered_out, filters);
    if (*filters && source->run && source->run->benchmarks->len == 0) {
        fail(error, TARE_ERROR_USAGE, "no benchmark of %s matches --filter",
             word ?: "the latest run");
        return NULL;
    }
    return g_steal_pointer(&source);
}

// The sides of a comparison are stored one after the other.
static Run *load_first_side(const Arguments *arguments, const Run *run)
{
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(Store) store = store_open(project->store, false, NULL);
    Run *first = NULL;
    for (int64_t id = run->id - 1; store && id > MAX(run->id - MOST_SIDES, 0); id--) {
        g_autoptr(Run) earlier = store_load(store, id, NULL);
        if (!earlier || g_strcmp0(earlier->session, run->session) != 0)
            break;
        run_free(first);
        first = g_steal_pointer(&earlier);
    }
    return first;
}

Source *source_take_base(const Arguments *arguments, Source *source)
{
    Run *run = g_steal_pointer(&source->base);
    if (!run && source->run && source->run->id && source->run->session)
        run = load_first_side(arguments, source->run);
    if (!run)
        return NULL;
    Source *base = g_new(Source, 1);
    *base = (Source){run, .diagnostics = diagnostics_new()};
    return base;
}

void source_free(Source *source)
{
    if (!source)
        return;
    run_free(source->run);
    run_free(source->base);
    g_clear_pointer(&source->between, g_ptr_array_unref);
    profile_free(source->profile);
    diagnostics_free(source->diagnostics);
    g_free(source);
}

// Showing judges nothing, so what was stored long ago does not decide the exit status.
int source_show_results(const Arguments *arguments, Source *source, GError **error)
{
    diagnostics_merge(source->run->diagnostics, source->diagnostics);
    if (g_strcmp0(arguments_value(arguments, "format"), "html") == 0)
        sources_read(source->run);
    Record sides = {{source->base}, 1};
    for (size_t i = 0; source->between && i < source->between->len; i++)
        record_take_run(&sides, source->between->pdata[i]);
    record_take_run(&sides, source->run);
    int status = source->base ? output_record(arguments, &sides, error)
                              : output_run(arguments, source->run, true, error);
    return status == EXIT_UNABLE ? status : EXIT_DONE;
}
