#include "report/view.h"

#include "base/units.h"
#include "compare/findings.h"
#include "report/causes.h"
#include "report/phrases.h"
#include "report/view_rows.h"
#include "report/view_sharing.h"

#include <math.h>

enum { FUNCTIONS_OF_PROFILES = 30 };

static void section_free(void *pointer)
{
    Section *section = pointer;
    g_free(section->heading);
    g_array_unref(section->rows);
    g_free(section->failure);
    explanation_free(section->explanation);
    g_ptr_array_unref(section->sentences);
    g_ptr_array_unref(section->notes);
    g_free(section->shared_cause);
    g_free(section);
}

static void add_copies(GPtrArray *texts, const GPtrArray *more)
{
    for (size_t i = 0; i < more->len; i++)
        g_ptr_array_add(texts, g_strdup(more->pdata[i]));
}

static Explanation *explain(const Comparison *comparison, const BenchmarkChange *change,
                            size_t limit)
{
    if (change->functions->len == 0)
        return NULL;
    bool is_less = verdict_is_change(change->verdict) ? change->verdict == VERDICT_IMPROVED
                                                      : change->whole_delta < 0;
    Explanation *explanation =
        explanation_new(change->functions, change->column, change->whole_delta, is_less,
                        limit || !comparison->of_profiles ? limit : FUNCTIONS_OF_PROFILES);
    GPtrArray *sentences = causes_sentences(change, is_less);
    g_ptr_array_extend_and_steal(sentences, explanation->sentences);
    explanation->sentences = sentences;
    return explanation;
}

static char *heading_of(const BenchmarkChange *change)
{
    GString *heading = g_string_new(verdict_name(change->verdict));
    if (change->headline)
        g_string_append_printf(heading, ": %s", change->headline);
    // In the other cases the output is the reason for the verdict, so the headline has said it.
    bool is_reason = change->verdict == VERDICT_FAILED ||
                     (change->verdict == VERDICT_INCONCLUSIVE && !change->ground);
    if (change->output_differs && !is_reason)
        g_string_append(heading, change->headline ? "; the output differs"
                                 : change->verdict == VERDICT_REGRESSED
                                     ? ", and the output differs"
                                     : ", but the output differs");
    return g_string_free(heading, false);
}

static Section *section_new(const Comparison *comparison, const BenchmarkChange *change,
                            const ViewOptions *options)
{
    Section *section = g_new(Section, 1);
    *section = (Section){
        change,
        .heading = heading_of(change),
        .rows = metric_rows_new(change, !options->shows_all &&
                                            comparison->benchmarks->len > VIEW_MOST_UNFOLDED),
        .failure = phrase_failure(change),
        .explanation = explain(comparison, change, options->limit),
        .sentences = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    if (section->explanation && change->profiles_service)
        g_ptr_array_add(section->sentences, g_strdup("The functions are the service's."));
    add_copies(section->sentences, change->findings);
    if (change->head)
        phrase_add_notes(change->head, section->notes);
    // The base's account of the method is the head's, or else of no interest.
    g_autoptr(GPtrArray) of_base = g_ptr_array_new_with_free_func(g_free);
    if (change->base)
        phrase_add_notes(change->base, of_base);
    for (size_t i = 0; i < of_base->len; i++) {
        const char *note = of_base->pdata[i];
        if (!phrase_is_method(note) &&
            !g_ptr_array_find_with_equal_func(section->notes, note, g_str_equal, NULL))
            g_ptr_array_add(section->notes, g_strconcat("On the base side: ", note, NULL));
    }
    return section;
}

static void remark_on_pairing(ComparisonView *view)
{
    for (size_t i = 0; i < view->comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = view->comparison->benchmarks->pdata[i];
        for (size_t j = 0; j < change->metrics->len; j++) {
            const MetricChange *metric = change_metric_at(change, j);
            const Judgement *judgement = &metric->judgement;
            double of_medians = judgement->head / judgement->base;
            if (metric->role != ROLE_DECIDES || !metric_row_is_of_pairs(metric) ||
                !verdict_is_change(judgement->verdict) ||
                (of_medians > 1) == (judgement->ratio > 1))
                continue;
            g_ptr_array_add(
                view->remarks,
                g_strdup("A change in time comes from the pairs of runs, and the head's "
                         "time is the base's moved by it. The two medians say otherwise."));
            return;
        }
    }
}

static void remark_on_time_doubts(ComparisonView *view)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    int64_t budget_ms = 0;
    const char *reason = NULL;
    for (size_t i = 0; i < view->comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = view->comparison->benchmarks->pdata[i];
        const MetricChange *clock = change->clock ?: change_metric(change, METRIC_WALL_TIME);
        if (!clock || !findings_omit_doubt(change, clock))
            continue;
        g_ptr_array_add(names, (void *)change->name);
        budget_ms = MAX(budget_ms, clock->judgement.settling_budget_ms);
        reason = clock->judgement.reason;
    }
    if (names->len == 0)
        return;
    g_autofree char *list = phrase_names(names);
    g_autofree char *budget = format_duration(budget_ms);
    g_autofree char *advice = g_strdup_printf("--budget %s should settle that", budget);
    g_ptr_array_add(
        view->remarks,
        g_strdup_printf("Time is inconclusive for %s, whose instructions are unchanged; %s.", list,
                        budget_ms ? advice : reason));
}

static char *describe_overall(const Overall *overall)
{
    if (overall->count == 0)
        return NULL;
    g_autofree char *change = format_change(overall->ratio);
    g_autofree char *low = format_change(overall->low);
    g_autofree char *high = format_change(overall->high);
    g_autofree char *interval = g_strdup_printf(" (%s to %s)", low, high);
    return g_strdup_printf(
        "Geometric mean of %zu benchmarks: %s %s%s.", overall->count, overall->metric, change,
        !g_str_equal(low, high) && !phrase_is_very_wide(overall->low, overall->high) ? interval
                                                                                     : "");
}

static void comparison_view_free(void *pointer)
{
    ComparisonView *view = pointer;
    g_free(view->base_title);
    g_free(view->head_title);
    g_ptr_array_unref(view->worst_first);
    g_ptr_array_unref(view->sections);
    g_ptr_array_unref(view->remarks);
    g_free(view->mean);
    g_free(view->tally);
    g_free(view);
}

static ComparisonView *comparison_view_new(const Comparison *comparison, const ViewOptions *options)
{
    ComparisonView *view = g_new(ComparisonView, 1);
    *view = (ComparisonView){comparison,
                             phrase_run(comparison->base),
                             phrase_run(comparison->head),
                             g_ptr_array_new_with_free_func(section_free),
                             comparison_worst_first(comparison),
                             g_ptr_array_new_with_free_func(g_free),
                             overall_mean(comparison),
                             .tally = phrase_tally(comparison)};
    g_autoptr(GHashTable) by_change = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        Section *section = section_new(comparison, comparison->benchmarks->pdata[i], options);
        g_ptr_array_add(view->sections, section);
        g_hash_table_insert(by_change, comparison->benchmarks->pdata[i], section);
    }
    for (size_t i = 0; i < view->worst_first->len; i++)
        view->worst_first->pdata[i] = g_hash_table_lookup(by_change, view->worst_first->pdata[i]);
    if (!options->shows_all)
        view_share_causes(view);
    add_copies(view->remarks, comparison->findings);
    remark_on_pairing(view);
    remark_on_time_doubts(view);
    view->mean = describe_overall(&view->overall);
    return view;
}

static void ranking_view_free(void *pointer)
{
    RankingView *view = pointer;
    g_free(view->title);
    table_free(view->table);
    g_free(view);
}

static void add_rankings_take(View *view, GPtrArray *rankings, bool names_side)
{
    g_ptr_array_add(view->owned_rankings, rankings);
    for (size_t i = 0; i < rankings->len; i++) {
        const Ranking *ranking = rankings->pdata[i];
        RankingView shown = {ranking, ranking_title(ranking, names_side), ranking_table(ranking)};
        g_ptr_array_add(view->rankings, g_memdup2(&shown, sizeof shown));
    }
}

static View *view_new(ViewOptions options)
{
    View view = {
        options,
        .comparisons = g_ptr_array_new_with_free_func(comparison_view_free),
        .rankings = g_ptr_array_new_with_free_func(ranking_view_free),
        .diagnostics = diagnostics_new(),
        .owned_comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free),
        .owned_rankings = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    return g_memdup2(&view, sizeof view);
}

static void add_comparison(View *view, const Comparison *comparison)
{
    ComparisonView *added = comparison_view_new(comparison, &view->options);
    g_ptr_array_add(view->comparisons, added);
    view->verdict = verdict_worse(view->verdict, comparison->verdict);
    if (view->comparisons->len == 1) {
        view->tally = g_strdup(added->tally);
        diagnostics_merge(view->diagnostics, comparison->diagnostics);
        return;
    }
    // Every comparison repeats the baseline's.
    diagnostics_merge(view->diagnostics, comparison->head->diagnostics);
    for (size_t i = 0; i < diagnostics_count(comparison->diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_get(comparison->diagnostics, i);
        if (!diagnostics_has(view->diagnostics, diagnostic->code))
            diagnostics_add(view->diagnostics, diagnostic);
    }
}

View *view_of_record(const Record *record, ViewOptions options)
{
    View *view = view_new(options);
    for (size_t side = 1; side < record->run_count; side++) {
        Comparison *comparison =
            comparison_new(record->runs[0], record->runs[side], options.column);
        g_ptr_array_add(view->owned_comparisons, comparison);
        add_comparison(view, comparison);
    }
    if (record->run_count > 2) {
        g_free(view->tally);
        view->tally = phrase_tally_of_sides(view->owned_comparisons);
        add_rankings_take(view, rankings_of_sides(record), false);
    }
    for (size_t side = 0; options.ranks_benchmarks && side < record->run_count; side++)
        add_rankings_take(view, rankings_of_benchmarks(record->runs[side]), record->run_count > 1);
    return view;
}

View *view_of_comparison(const Comparison *comparison)
{
    View *view = view_new((ViewOptions){0});
    add_comparison(view, comparison);
    return view;
}

void view_free(View *view)
{
    if (!view)
        return;
    g_free(view->tally);
    g_ptr_array_unref(view->comparisons);
    g_ptr_array_unref(view->rankings);
    diagnostics_free(view->diagnostics);
    g_ptr_array_unref(view->owned_comparisons);
    g_ptr_array_unref(view->owned_rankings);
    g_free(view);
}
