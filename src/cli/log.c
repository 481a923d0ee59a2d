// tare log
#include "base/error.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/project.h"
#include "git/git.h"
#include "git/revisions.h"
#include "report/history_report.h"
#include "report/html.h"

#include <string.h>

enum { USUAL_ROWS = 30 };

typedef struct {
    const char *glob;
    GHashTable *renamed;
} Wanted;

static bool is_wanted(const char *name, void *data)
{
    const Wanted *wanted = data;
    const char *present = history_present_name(wanted->renamed, name);
    return text_matches(wanted->glob, present) ||
           g_str_equal(history_present_name(wanted->renamed, wanted->glob), present);
}

// Oldest first, and never a commit before its parent. Each hash is followed by a NUL and its
// subject.
static GStrv list_commits(const Arguments *arguments, const Project *project, GHashTable *subjects,
                          GError **error)
{
    g_autofree char *tip =
        git_resolve(project->root, arguments_value(arguments, "revision") ?: "HEAD", error);
    GStrv commits = tip ? git_list(project->root,
                                   GIT_WORDS("log", "-z", "--no-show-signature", "--topo-order",
                                             "--reverse", "--format=%H %s", tip),
                                   error)
                        : NULL;
    for (char **commit = commits; commit && *commit; commit++) {
        char *space = strchrnul(*commit, ' ');
        const char *subject = space + (*space != '\0');
        *space = '\0';
        g_hash_table_insert(subjects, *commit, (void *)subject);
    }
    return commits;
}

static int show_history(const Arguments *arguments, const Project *project, Store *store,
                        const Style *style, GError **error)
{
    g_autoptr(Config) config =
        project->config_path ? config_read(project->config_path, error) : config_new();
    Wanted wanted = {arguments_operands(arguments)[0] ?: "*", config ? config->renamed : NULL};
    g_autoptr(GPtrArray) runs = config ? store_select(store, is_wanted, &wanted, error) : NULL;
    if (!runs)
        return EXIT_UNABLE;
    if (runs->len == 0) {
        fail(error, TARE_ERROR_USAGE,
             "no stored run has a benchmark named '%s'; `tare list` "
             "names them, `tare run` stores a run, and `tare fetch` gets those that were pushed",
             wanted.glob);
        return EXIT_UNABLE;
    }

    bool names_tip = arguments_has(arguments, "revision");
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) commits = NULL;
    if (project->root &&
        !(commits = list_commits(arguments, project, subjects, names_tip ? error : NULL)) &&
        names_tip)
        return EXIT_UNABLE;
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    g_autoptr(GPtrArray) history = history_new(runs, (const char **)commits, wanted.renamed);
    if (history->len == 0 && commits) {
        diagnostics_warn(diagnostics, "no-history", NULL,
                         "commit before `tare run`, or try --revision",
                         "no run is of a commit on this branch, so all are shown in order of time");
        g_ptr_array_unref(history);
        history = history_new(runs, NULL, wanted.renamed);
    }
    size_t rows = arguments_has(arguments, "all") ? SIZE_MAX : USUAL_ROWS;
    g_autoptr(GString) text = style->markup == STYLE_HTML
                                  ? html_history(history, subjects, diagnostics)
                                  : history_text(history, subjects, style, rows);
    g_autoptr(json_t) series = style->markup == STYLE_JSON ? history_json(history, subjects) : NULL;
    return output_plain(arguments, style, text, "history", series, diagnostics, error);
}

static int run_log(const Arguments *arguments, GError **error)
{
    Style style;
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(Store) store =
        output_style(arguments, &style, error) ? store_open(project->store, false, error) : NULL;
    if (!store)
        return EXIT_UNABLE;
    if (*arguments_operands(arguments) || style.markup == STYLE_HTML)
        return show_history(arguments, project, store, &style, error);

    g_autoptr(GArray) summaries = store_list(store, error);
    if (!summaries)
        return EXIT_UNABLE;
    g_autoptr(GString) text =
        runs_text(summaries, &style, arguments_has(arguments, "all") ? SIZE_MAX : USUAL_ROWS);
    g_autoptr(json_t) runs = style.markup == STYLE_JSON ? runs_json(summaries) : NULL;
    return output_plain(arguments, &style, text, "runs", runs, NULL, error);
}

const Subcommand SUBCOMMAND_LOG = {
    .name = "log",
    .summary = "list the stored runs, or show a benchmark's history",
    .examples = "tare log                                the stored runs\n"
                "tare log parse                          one benchmark along the commits\n"
                "tare log '*'                            every benchmark\n"
                "tare log --format html -o history.html  the same as charts\n",
    .usage = "[NAME]",
    .details =
        "A history follows the commits that HEAD descends from, marks steps, flags slow drift\n"
        "and keeps unlike machines apart. `renamed` in tare.yml joins an old name to a new one.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE,
    .flags =
        (const Flag[]){{"all", NULL, "every row and metric, not only the latest and main ones"},
                       {"revision", "REVISION", "follow its history instead of HEAD's"},
                       {0}},
    .max_operands = 1,
    .run = run_log,
};
