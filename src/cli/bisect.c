// tare bisect
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "git/revisions.h"
#include "git/search.h"
#include "report/comparison_text.h"
#include "report/phrases.h"
#include "report/results_json.h"

#include <math.h>

typedef struct {
    Invocation *invocation;
    Search *search;
    const char *good;
    char *benchmark, *metric; // the worst regression, which is the one sought
    double whole_ratio;
    const char *last_good, *first_bad;
} Bisection;

static void bisection_clear(Bisection *bisection)
{
    invocation_free(bisection->invocation);
    search_free(bisection->search);
    g_free(bisection->benchmark);
    g_free(bisection->metric);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

static Record *measure(Bisection *bisection, const char *base, const char *head, GError **error)
{
    Invocation *invocation = bisection->invocation;
    g_autoptr(Record) record =
        measure_revisions(&invocation->plan, invocation->workspace,
                          (Revision[]){{base, base}, {head, head}}, 2, error);
    return record && project_store(invocation->project, record, error) ? g_steal_pointer(&record)
                                                                       : NULL;
}

static bool choose_target(Bisection *bisection, const Record *ends, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(record_base(ends), record_head(ends), NULL);
    g_autoptr(GPtrArray) changes = comparison_worst_first(comparison);
    for (size_t i = 0; i < changes->len; i++) {
        const BenchmarkChange *change = changes->pdata[i];
        if (change->verdict != VERDICT_REGRESSED || !change->ground)
            continue;
        const MetricChange *metric = change->ground;
        bisection->benchmark = g_strdup(change->name);
        bisection->metric = g_strdup(metric->head->name);
        bisection->whole_ratio = metric->judgement.ratio;
        invocation_narrow(bisection->invocation, change->head, metric->head->mode);
        g_autofree char *summary = phrase_metric_change(metric);
        terminal_say("looking for %s: %s", change->name, summary);
        return true;
    }
    const BenchmarkChange *worst = changes->pdata[0];
    g_autofree char *tally = phrase_tally(comparison);
    g_autofree char *failure = phrase_failure(worst);
    if (failure)
        return fail(error, TARE_ERROR_FAILED, "both ends must work, but %s failed\n%s", worst->name,
                    failure);
    if (comparison_count(comparison, VERDICT_ADDED) > 0)
        return fail(error, TARE_ERROR_USAGE,
                    "nothing regressed between the two (%s); to run a new benchmark on the older "
                    "commits, bring its sources from the work tree with --with PATH",
                    tally);
    return fail(error, TARE_ERROR_USAGE,
                "nothing regressed between the two (%s), so there is nothing "
                "to look for; --threshold admits smaller changes",
                tally);
}

static const Metric *target_in(const Bisection *bisection, const Run *run)
{
    const Benchmark *benchmark = run_find(run, bisection->benchmark);
    return benchmark && benchmark->status == STATUS_OK
               ? benchmark_metric(benchmark, bisection->metric)
               : NULL;
}

// A commit is bad if it has more than half of the whole change, so that harmless drift before the
// real step does not draw the blame.
static bool try_commit(Bisection *bisection, const char *commit, GError **error)
{
    // The two bounds are what the explanation will need; they must outlast the trees between.
    workspace_renew(bisection->invocation->workspace, bisection->last_good);
    workspace_renew(bisection->invocation->workspace, bisection->first_bad);
    g_autoptr(Record) step = measure(bisection, bisection->good, commit, error);
    if (!step)
        return false;
    g_autofree char *title = git_describe(bisection->invocation->project->root, commit);
    const Metric *before = target_in(bisection, record_base(step));
    const Metric *after = target_in(bisection, record_head(step));
    Judgement judgement =
        before && after ? judge_metric(before, after, true) : (Judgement){.ratio = NAN};
    if (!after || isnan(judgement.ratio)) {
        search_skip(bisection->search, commit);
        terminal_say("skipped, as it does not build or run: %s", title);
        return true;
    }
    bool bad = after->mode == MODE_CALLS || isinf(bisection->whole_ratio)
                   ? judgement.verdict == VERDICT_REGRESSED
                   : (judgement.ratio - 1) / (bisection->whole_ratio - 1) > 0.5;
    g_autofree char *change = format_change(judgement.ratio);
    terminal_say("%s, %s: %s", bad ? "bad" : "good", change, title);
    search_mark(bisection->search, commit, bad);
    *(bad ? &bisection->first_bad : &bisection->last_good) = commit;
    return true;
}

static void append_finding(const Project *project, GStrv suspects, GString *out)
{
    g_string_append(out, suspects[1] ? "The regression came with one of these, of which only the "
                                       "first could be measured:\n"
                                     : "The regression came with\n");
    for (char **suspect = suspects; *suspect; suspect++) {
        g_autofree char *title = git_describe(project->root, *suspect);
        text_append_lines(out, "  ", title);
    }
    g_string_append_c(out, '\n');
}

static int report(const Arguments *arguments, const Bisection *bisection, const Record *record,
                  GError **error)
{
    Style style;
    g_auto(GStrv) suspects = search_suspects(bisection->search);
    g_autoptr(Comparison) comparison =
        comparison_new(record_base(record), record_head(record), NULL);
    g_autoptr(GString) finding = g_string_new(NULL);
    append_finding(bisection->invocation->project, suspects, finding);
    if (!output_style(arguments, &style, error))
        return EXIT_UNABLE;
    if (style.markup != STYLE_TEXT && style.markup != STYLE_JSON) {
        terminal_say("%s", finding->str);
        return output_comparison(arguments, comparison, error) == EXIT_UNABLE ? EXIT_UNABLE
                                                                              : EXIT_DONE;
    }
    g_autoptr(GString) text = NULL;
    if (style.markup == STYLE_JSON) {
        json_t *document = comparison_json(comparison);
        json_object_set_new(document, "commit", json_string(suspects[0]));
        json_object_set_new(document, "suspects", json_texts(suspects, g_strv_length(suspects)));
        text = output_json_take(document);
    } else {
        text = g_string_prepend(comparison_text(comparison, &style), finding->str);
    }
    return output_write(arguments, &style, text, NULL, comparison->diagnostics, error)
               ? EXIT_DONE
               : EXIT_UNABLE;
}

static int bisect(const Arguments *arguments, GError **error)
{
    const char *const *names = arguments_operands(arguments);
    g_autoptr(Project) project = project_find(arguments);
    if (!project_expect_repository(project, "there are no commits to search", error))
        return EXIT_UNABLE;
    g_autofree char *good = git_resolve(project->root, names[0], error);
    g_autofree char *bad = good ? git_resolve(project->root, names[1] ?: "HEAD", error) : NULL;
    g_auto(Bisection) bisection = {.good = good, .last_good = good, .first_bad = bad};
    bisection.search = bad ? search_new(project->root, good, bad, error) : NULL;
    Config *config =
        bisection.search
            ? project_config(project, arguments_has(arguments, "with") ? NULL : bad, error)
            : NULL;
    if (!config || !(bisection.invocation = invocation_new(arguments, project, config, error)))
        return EXIT_UNABLE;

    if (config->variants->len > 1) {
        fail(error, TARE_ERROR_USAGE, "tare.yml has several variants; choose one with --variant");
        return EXIT_UNABLE;
    }

    bisection.invocation->plan.explains = false;
    g_autoptr(Record) ends = measure(&bisection, good, bad, error);
    if (!ends || !choose_target(&bisection, ends, error))
        return EXIT_UNABLE;
    for (const char *commit; (commit = search_next(bisection.search));) {
        if (!try_commit(&bisection, commit, error))
            return EXIT_UNABLE;
    }

    bisection.invocation->plan.explains = true;
    g_autoptr(Record) record = measure(&bisection, bisection.last_good, bisection.first_bad, error);
    if (!record)
        return EXIT_UNABLE;
    return report(arguments, &bisection, record, error);
}

const Subcommand SUBCOMMAND_BISECT = {
    .name = "bisect",
    .summary = "find the commit that brought a regression, and explain it",
    .examples = "tare bisect v1.2 main                  the commit behind the worst regression\n"
                "tare bisect v1.2 main --filter parse   behind that of one benchmark\n",
    .usage = "GOOD [BAD]",
    .details =
        "BAD defaults to HEAD. Commits that do not build are skipped. Your work tree and HEAD\n"
        "are not touched, and all that it measures is stored. Exits with 0 once it has found the "
        "commit.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_MEASURE | FLAGS_THRESHOLD |
              FLAGS_PROFILE | FLAGS_REVISIONS,
    .min_operands = 1,
    .max_operands = 2,
    .run = bisect,
};
