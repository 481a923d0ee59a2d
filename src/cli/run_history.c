#include "cli/run_history.h"

#include "base/error.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "compare/gate.h"
#include "git/git.h"
#include "git/revisions.h"
#include "measure/stored.h"
#include "report/history_report.h"
#include "report/html.h"

static GStrv range_commits(const char *root, const char *range, const char *dots, GError **error)
{
    g_autofree char *first_name = g_strndup(range, dots - range);
    if (!*first_name || dots[2] == '.') {
        fail(error, TARE_ERROR_USAGE,
             "'%s' is not a range to measure; write it like v1.2..main, or HEAD~10..", range);
        return NULL;
    }
    const char *last_name = dots[2] ? dots + 2 : "HEAD";
    g_autofree char *first = git_resolve(root, first_name, error);
    g_autofree char *last = first ? git_resolve(root, last_name, error) : NULL;
    g_autofree char *span = last ? g_strconcat(first, "..", last, NULL) : NULL;
    g_auto(GStrv) commits =
        span ? git_list(root,
                        GIT_WORDS("log", "-z", "--no-show-signature", "--first-parent", "--reverse",
                                  "--format=%H", span),
                        error)
             : NULL;
    if (commits && !*commits) {
        fail(error, TARE_ERROR_USAGE,
             "%s has no commit, since all of %s is in %s; put the older revision first", range,
             last_name, first_name);
        return NULL;
    }
    return g_steal_pointer(&commits);
}

GStrv history_commits(const Project *project, const char *name, GError **error)
{
    if (!project_expect_repository(project, "a command goes after --", error))
        return NULL;
    const char *dots = strstr(name, "..");
    if (dots && !g_str_has_prefix(name, "../"))
        return range_commits(project->root, name, dots, error);
    g_autofree char *program = g_find_program_in_path(name);
    g_autofree char *commit = git_resolve(project->root, name, program ? NULL : error);
    if (!commit && program)
        fail(error, TARE_ERROR_USAGE, "'%s' is not a revision; a command goes after --", name);
    return commit ? g_strdupv((char *[]){commit, NULL}) : NULL;
}

static bool is_any(G_GNUC_UNUSED const char *name, G_GNUC_UNUSED void *data)
{
    return true;
}

static GPtrArray *stored_runs(const Project *project, GError **error)
{
    g_autoptr(Store) store = store_open(project->store, false, error);
    return store ? store_select(store, is_any, NULL, error) : NULL;
}

// Says what is wrong with one commit's runs, and returns the exit status for that.
static int review(Run *const *runs, size_t count, const char *commit)
{
    size_t failures = 0;
    bool is_over_limit = false;
    for (size_t side = 0; side < count; side++) {
        const GPtrArray *benchmarks = runs[side]->benchmarks;
        for (size_t i = 0; i < benchmarks->len; i++)
            failures += ((const Benchmark *)benchmarks->pdata[i])->status != STATUS_OK;
        is_over_limit |= gate_run_is_over_limit(runs[side]);
    }
    if (failures > 0)
        terminal_say("%zu failed; `tare show %.7s` says why, and --again tries once more", failures,
                     commit);
    if (is_over_limit)
        terminal_say("over a limit; `tare show %.7s` says which", commit);
    return failures > 0 ? EXIT_BENCHMARK_FAILED : is_over_limit ? EXIT_REGRESSED : EXIT_DONE;
}

static int report_history(const Invocation *invocation, const char *const *commits,
                          GHashTable *subjects, const Diagnostics *diagnostics, GError **error)
{
    Style style;
    g_autoptr(GPtrArray) runs = output_style(invocation->arguments, &style, error)
                                    ? stored_runs(invocation->project, error)
                                    : NULL;
    if (!runs)
        return EXIT_UNABLE;
    g_autoptr(GPtrArray) history = history_new(runs, commits, invocation->config->renamed);
    g_autoptr(GString) text = style.markup == STYLE_HTML
                                  ? html_history(history, subjects, diagnostics)
                                  : history_text(history, subjects, &style, SIZE_MAX);
    g_autoptr(json_t) series = style.markup == STYLE_JSON ? history_json(history, subjects) : NULL;
    return output_plain(invocation->arguments, &style, text, "history", series, diagnostics, error);
}

int history_measure(Invocation *invocation, const char *name, const char *const *commits,
                    GError **error)
{
    const Project *project = invocation->project;
    g_autoptr(GPtrArray) stored = stored_runs(project, error);
    if (!stored)
        return EXIT_UNABLE;
    invocation->plan.spans_history = true;
    bool is_range = strstr(name, "..") != NULL;
    bool again = arguments_has(invocation->arguments, "again") ||
                 arguments_has(invocation->arguments, "save");
    g_autoptr(GHashTable) subjects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    int worst = EXIT_DONE;
    for (size_t i = 0, count = g_strv_length((char **)commits); i < count; i++) {
        g_autofree char *title = git_describe(project->root, commits[i]);
        g_hash_table_insert(subjects, (char *)commits[i],
                            g_strdup(strchr(title, ' ') ? strchr(title, ' ') + 1 : ""));
        g_autoptr(GPtrArray) known =
            again ? NULL : stored_find(&invocation->plan, stored, commits[i]);
        if (known) {
            terminal_say("[%zu/%zu] stored already: %s", i + 1, count, title);
            int status = review((Run **)known->pdata, known->len, commits[i]);
            worst = MAX(worst, status);
            continue;
        }
        terminal_say("[%zu/%zu] measuring %s", i + 1, count, title);
        g_autofree char *label = is_range ? g_strndup(commits[i], 7) : g_strdup(name);
        g_autoptr(Record) record = measure_revisions(&invocation->plan, invocation->workspace,
                                                     &(Revision){commits[i], label}, 1, error);
        if (record && !is_range)
            return project_conclude_run(project, invocation->arguments, record, error);
        if (!record || !project_store(project, record, error))
            return EXIT_UNABLE;
        int status = review(record->runs, record->run_count, commits[i]);
        worst = MAX(worst, status);
        diagnostics_merge(diagnostics, record_head(record)->diagnostics);
    }
    int status = report_history(invocation, commits, subjects, diagnostics, error);
    return status == EXIT_DONE ? worst : status;
}
