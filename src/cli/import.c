#include "base/error.h"
#include "cli/output.h"
#include "cli/project.h"
#include "cli/source.h"
#include "git/revisions.h"
#include "report/phrases.h"
#include "store/store.h"

static bool assign_commit(const Arguments *arguments, const Project *project, Source *source,
                          GError **error)
{
    const char *revision = arguments_value(arguments, "commit");
    Run *run = source->run;
    if (!revision) {
        // Another tool's file does not say what it measured; tare's own does, or measured no
        // commit.
        if (!run->commit && project->root && !g_str_equal(run->source, "tare"))
            run->commit = git_head(project->root);
        return true;
    }
    if (!project_expect_repository(project, "leave out --commit", error))
        return false;
    g_free(run->commit);
    run->dirty = false;
    return (run->commit = git_resolve(project->root, revision, error)) != NULL;
}

static Source *load(const Arguments *arguments, const Project *project, const char *path,
                    GError **error)
{
    if (!g_str_equal(path, "-") && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail(error, TARE_ERROR_USAGE, "cannot read %s: there is no such file", path);
        return NULL;
    }
    g_autoptr(Source) source = source_load(arguments, path, error);
    if (source && source->profile)
        fail(error, TARE_ERROR_USAGE,
             "%s is a profile, not results; `tare show` and `tare diff` "
             "read it where it is",
             path);
    else if (source && source->is_shard)
        fail(error, TARE_ERROR_USAGE, "%s is one shard; `tare merge` joins and stores all of them",
             path);
    else if (source && assign_commit(arguments, project, source, error))
        return g_steal_pointer(&source);
    return NULL;
}

static int report(const Arguments *arguments, const Style *style, const GPtrArray *runs,
                  const Diagnostics *diagnostics, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) list = json_array();
    for (size_t i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        g_autofree char *title = phrase_run(run);
        g_string_append_printf(text, "run %" G_GINT64_FORMAT ": %u benchmark%s from ", run->id,
                               run->benchmarks->len, run->benchmarks->len == 1 ? "" : "s");
        style_append(style, TONE_PLAIN, title, text);
        g_string_append_c(text, '\n');
        json_array_append_new(list,
                              json_pack("{s:I, s:o, s:o}", "run", (json_int_t)run->id, "label",
                                        json_text(run->label), "commit", json_text(run->commit)));
    }
    return output_plain(arguments, style, text, "runs", list, diagnostics, error);
}

static int import(const Arguments *arguments, GError **error)
{
    Style style;
    if (!output_plain_style(arguments, &style, error))
        return EXIT_UNABLE;
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    for (const char *const *path = arguments_operands(arguments); *path; path++) {
        g_autoptr(Source) source = load(arguments, project, *path, error);
        if (!source)
            return EXIT_UNABLE;
        diagnostics_merge(diagnostics, source->diagnostics);
        diagnostics_merge(source->run->diagnostics, source->diagnostics);
        if (source->base)
            g_ptr_array_add(runs, g_steal_pointer(&source->base));
        g_ptr_array_add(runs, g_steal_pointer(&source->run));
    }
    g_autoptr(Store) store = store_open(project->store, true, error);
    if (!store || !store_add(store, (Run **)runs->pdata, runs->len, error))
        return EXIT_UNABLE;
    return report(arguments, &style, runs, diagnostics, error);
}

const Subcommand SUBCOMMAND_IMPORT = {
    .name = "import",
    .summary = "store saved runs or other tools' results under a commit",
    .examples = "tare import run.tare                     a file written by --save\n"
                "tare import results.json                 another tool's results, under HEAD\n"
                "tare import --commit v1.2 bench.txt      under another commit\n",
    .usage = "FILE...",
    .details = "Either all the files are stored or none is.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT,
    .flags = (const Flag[]){{"commit", "REVISION", "what the results are of"}, {0}},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = import,
};
