#include "report/html.h"

#include "compare/gate.h"
#include "compare/history.h"
#include "report/history_report.h"
#include "report/html_metrics.h"
#include "report/html_page.h"
#include "report/html_profile.h"
#include "report/phrases.h"

// The page has room for this many stacks, which its profiles share. One that explains a change
// gets a larger share.
enum { PAGE_STACKS = 500000, FEWEST_STACKS = 100, SHARES_FOR_CHANGE = 10 };
enum { MOST_CAUSES = 20 };

static size_t room_for(size_t shares, size_t all_shares)
{
    return MAX(PAGE_STACKS * shares / MAX(all_shares, 1), FEWEST_STACKS);
}

static json_t *report_new(const char *kind, const char *title, const Diagnostics *diagnostics)
{
    json_t *report = json_document(diagnostics);
    json_object_update_new(report, json_pack("{s:s, s:o, s:s, s:[]}", "kind", kind, "title",
                                             json_text(title), "version", TARE_VERSION, "sides"));
    return report;
}

static void report_add_side(json_t *report, const Run *run)
{
    g_autofree char *title = phrase_run(run);
    json_array_append_new(json_object_get(report, "sides"),
                          json_pack("{s:o, s:I, s:o}", "title", json_text(title), "time",
                                    (json_int_t)run->time, "environment",
                                    json_text_map(run->environment)));
}

static GString *finish_take(GString *page, json_t *report)
{
    html_page_take_data(page, "report", report);
    return html_page_finish(page);
}

static json_t *texts_json(const GPtrArray *texts)
{
    return json_texts((char **)texts->pdata, texts->len);
}

static json_t *detail_new(const char *failure, const GPtrArray *findings, const GPtrArray *notes)
{
    return json_pack("{s:o, s:o, s:o, s:[], s:[]}", "failure", json_text(failure), "findings",
                     texts_json(findings), "notes", texts_json(notes), "spreads", "profiles");
}

static void page_take_detail(GString *page, size_t index, json_t *detail)
{
    g_autofree char *id = g_strdup_printf("detail-%zu", index);
    html_page_take_data(page, id, detail);
}

static size_t count_profiles(const Benchmark *benchmark)
{
    size_t count = 0;
    for (int mode = 0; mode < MODE_COUNT; mode++)
        count += (benchmark->profiles[mode] != NULL) + (benchmark->service_profiles[mode] != NULL);
    return count;
}

// A benchmark's profile of one mode, or a pair of them.
typedef struct {
    const Profile *profiles[SIDES]; // the base's may be NULL
    const Run *runs[SIDES];
    bool of_service;
} Shown;

// `functions` are those of a pair in these columns, or NULL to have them found.
static void add_column(json_t *list, const Shown *shown, ColumnPair columns,
                       const GPtrArray *functions, size_t room)
{
    const Profile *base = shown->profiles[SIDE_BASE], *head = shown->profiles[SIDE_HEAD];
    g_autoptr(Subject) subject =
        base ? subject_of_pair(shown->profiles, columns, shown->runs)
             : subject_of_profile(head, columns.head, shown->runs[SIDE_HEAD]);
    FunctionQuery query = {.columns = &columns, subject->sides->edits, MOST_CAUSES};
    g_autoptr(GPtrArray) found =
        base && !functions ? functions_explain(base, head, &query, NULL) : NULL;
    json_t *profile = html_profile_json(subject, functions ?: found, room);
    const MetricKind *kind = metric_kind(subject->column->name);
    g_autofree char *title = g_strconcat(shown->of_service ? "the service's " : "",
                                         kind ? kind->title : subject->column->name, NULL);
    json_object_set_new(profile, "title", json_text(title));
    json_array_append_new(list, profile);
}

static bool lists_column(const json_t *list, size_t from, const char *name)
{
    for (size_t i = from; i < json_array_size(list); i++) {
        if (g_str_equal(json_text_member(json_array_get(list, i), "column"), name))
            return true;
    }
    return false;
}

// Each column that is a metric and has any cost, unless the list has it from the index `from` on.
// They share the room.
static void add_other_metrics(json_t *list, size_t from, const Shown *shown, size_t room)
{
    const Profile *base = shown->profiles[SIDE_BASE], *head = shown->profiles[SIDE_HEAD];
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(ColumnPair));
    for (size_t column = 0; column < profile_column_count(head); column++) {
        const char *name = profile_column(head, column)->name;
        ColumnPair pair = {.head = column};
        if (metric_kind(name) && !lists_column(list, from, name) &&
            (!base || functions_pair_columns(base, head, name, &pair, NULL)) &&
            (profile_total(head, column) || (base && profile_total(base, pair.base))))
            g_array_append_val(pairs, pair);
    }
    for (size_t i = 0; i < pairs->len && room / pairs->len >= FEWEST_STACKS; i++)
        add_column(list, shown, g_array_index(pairs, ColumnPair, i), NULL, room / pairs->len);
}

static void add_lone_profile(json_t *list, const Profile *profile, const Run *run, bool of_service,
                             size_t room)
{
    Shown shown = {{NULL, profile}, {NULL, run}, of_service};
    add_column(list, &shown, (ColumnPair){.head = profile_default_column(profile)}, NULL, room);
    add_other_metrics(list, json_array_size(list) - 1, &shown, room);
}

// Those that explain it, then the other metrics of those and of the cycle model's.
static void add_paired_profiles(json_t *list, const Comparison *comparison,
                                const BenchmarkChange *change, size_t room)
{
    Shown shown = {{change->base_profile, change->head_profile},
                   {comparison->base, comparison->head},
                   change->profiles_service};
    add_column(list, &shown, change->columns, change->functions, room);
    if (change->modelled && !figures_are_in(change->head_profile)) {
        shown.profiles[SIDE_BASE] = change_profile(change->base, MODE_CYCLES, shown.of_service);
        shown.profiles[SIDE_HEAD] = change_profile(change->head, MODE_CYCLES, shown.of_service);
    }
    add_other_metrics(list, 0, &shown, room);
}

static void detail_add_profiles(json_t *detail, const Benchmark *benchmark, const Run *run,
                                size_t room)
{
    for (int i = 0; i < 2 * MODE_COUNT; i++) {
        bool of_service = i < MODE_COUNT;
        const Profile *profile =
            (of_service ? benchmark->service_profiles : benchmark->profiles)[i % MODE_COUNT];
        if (profile && profile_column_count(profile))
            add_lone_profile(json_object_get(detail, "profiles"), profile, run, of_service, room);
    }
}

static size_t shares_of(const BenchmarkChange *change)
{
    if (!change->base)
        return count_profiles(change->head);
    return !change->head_profile ? 0 : change->verdict == VERDICT_UNCHANGED ? 1 : SHARES_FOR_CHANGE;
}

static json_t *explanation_rows_json(const Explanation *explanation)
{
    if (!explanation || !explanation->rows->len)
        return json_null();
    json_t *rows = json_array();
    for (size_t i = 0; i < explanation->rows->len; i++) {
        const ExplanationRow *row = &g_array_index(explanation->rows, ExplanationRow, i);
        json_array_append_new(rows, json_pack("{s:o, s:s, s:o, s:o, s:b, s:o, s:s?, s:o}", "amount",
                                              json_text(row->amount), "tone", html_tone(row->tone),
                                              "ownChange", json_text(row->own_change), "name",
                                              json_text(row->name), "isPart", row->part != NULL,
                                              "place", json_text(row->place), "cause", row->cause,
                                              "calls", json_text(row->calls)));
    }
    return json_pack("{s:o, s:o, s:o}", "column", json_text(explanation->column->name), "rows",
                     rows, "sentences", texts_json(explanation->sentences));
}

static json_t *section_detail(const Comparison *comparison, const Section *section,
                              size_t all_shares)
{
    const BenchmarkChange *change = section->change;
    json_t *detail = detail_new(section->failure, section->sentences, section->notes);
    json_t *explanation = explanation_rows_json(section->explanation);
    if (section->shared_cause)
        json_array_append_new(json_object_get(explanation, "sentences"),
                              json_text(section->shared_cause));
    json_object_set_new(detail, "headline", json_text(change->headline));
    json_object_set_new(detail, "explanation", explanation);
    json_object_set_new(detail, "spreads", html_spreads(change->base, change->head));
    if (change->head_profile)
        add_paired_profiles(json_object_get(detail, "profiles"), comparison, change,
                            room_for(shares_of(change), all_shares));
    else if (!change->base)
        detail_add_profiles(detail, change->head, comparison->head, room_for(1, all_shares));
    return detail;
}

// `side` is NULL where only one is judged.
static json_t *section_summary(const Section *section, const char *side)
{
    const BenchmarkChange *change = section->change;
    return json_pack("{s:o, s:o*, s:s, s:b, s:o}", "name", json_text(change->name), "side",
                     side ? json_text(side) : NULL, "verdict", verdict_name(change->verdict),
                     "tolerated", change->verdict == VERDICT_REGRESSED && !change->gates, "metrics",
                     html_section_metrics(section));
}

static json_t *comparison_summary(const ComparisonView *view)
{
    json_t *remarks = texts_json(view->remarks);
    if (view->mean)
        json_array_insert_new(remarks, 0, json_text(view->mean));
    return json_pack("{s:o, s:o, s:o}", "side", json_text(view->head_title), "tally",
                     json_text(view->tally), "remarks", remarks);
}

// Its lists of benchmarks and summaries are still empty.
static json_t *listing_report_new(const char *kind, const char *title, const View *view,
                                  const Diagnostics *diagnostics)
{
    json_t *report = report_new(kind, title, diagnostics), *rankings = json_array();
    for (size_t i = 0; i < view->rankings->len; i++)
        json_array_append_new(rankings, html_ranking(view->rankings->pdata[i]));
    json_object_update_new(
        report, json_pack("{s:[], s:[], s:o}", "benchmarks", "summaries", "rankings", rankings));
    return report;
}

// A section, and the comparison that it is of.
typedef struct {
    const ComparisonView *view;
    const Section *section;
} Entry;

static int worse_first(const void *left, const void *right)
{
    Verdict first = ((const Entry *)left)->section->change->verdict;
    Verdict second = ((const Entry *)right)->section->change->verdict;
    return first == second ? 0 : verdict_worse(first, second) == first ? -1 : 1;
}

GString *html_view(const View *view)
{
    json_t *report = listing_report_new("comparison", view->tally, view, view->diagnostics);
    json_object_set_new(report, "verdict", json_string(verdict_name(view->verdict)));
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    size_t all_shares = 0;
    for (size_t i = 0; i < view->comparisons->len; i++) {
        const ComparisonView *side = view->comparisons->pdata[i];
        if (i == 0)
            report_add_side(report, side->comparison->base);
        report_add_side(report, side->comparison->head);
        json_array_append_new(json_object_get(report, "summaries"), comparison_summary(side));
        for (size_t k = 0; k < side->worst_first->len; k++) {
            Entry entry = {side, side->worst_first->pdata[k]};
            all_shares += shares_of(entry.section->change);
            g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, worse_first);

    GString *page = html_page_start();
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const char *side = view->comparisons->len > 1 ? entry->view->head_title : NULL;
        json_array_append_new(json_object_get(report, "benchmarks"),
                              section_summary(entry->section, side));
        page_take_detail(page, i,
                         section_detail(entry->view->comparison, entry->section, all_shares));
    }
    return finish_take(page, report);
}

GString *html_run(const Run *run, const View *view)
{
    size_t count = run->benchmarks->len, all_shares = 0;
    for (size_t i = 0; i < count; i++)
        all_shares += count_profiles(run->benchmarks->pdata[i]);
    g_autofree char *title = g_strdup_printf("%zu benchmark%s", count, count == 1 ? "" : "s");
    json_t *report = listing_report_new("run", title, view, run->diagnostics);
    report_add_side(report, run);

    GString *page = html_page_start();
    for (size_t i = 0; i < count; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        g_autoptr(GPtrArray) limits = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
        bool is_over = gate_check_limits(benchmark, limits);
        phrase_add_notes(benchmark, notes);
        const char *verdict = benchmark->status != STATUS_OK ? "failed"
                              : is_over                      ? "over its limit"
                                                             : NULL;
        json_array_append_new(json_object_get(report, "benchmarks"),
                              json_pack("{s:o, s:s?, s:o}", "name", json_text(benchmark->name),
                                        "verdict", verdict, "metrics",
                                        html_lone_metrics(benchmark, false)));
        g_autofree char *failure =
            benchmark->failure ? phrase_without_colour(benchmark->failure) : NULL;
        json_t *detail = detail_new(failure, limits, notes);
        json_object_set_new(detail, "spreads", html_spreads(NULL, benchmark));
        detail_add_profiles(detail, benchmark, run, room_for(1, all_shares));
        page_take_detail(page, i, detail);
    }
    return finish_take(page, report);
}

GString *html_profile(const Profile *profile, const char *title, const Run *run,
                      const Diagnostics *diagnostics)
{
    json_t *report = report_new("profile", title, diagnostics);
    if (run)
        report_add_side(report, run);
    json_t *list = json_array();
    add_lone_profile(list, profile, run, false, PAGE_STACKS);
    json_object_set_new(report, "profiles", list);
    return finish_take(html_page_start(), report);
}

GString *html_history(const GPtrArray *history, GHashTable *subjects,
                      const Diagnostics *diagnostics)
{
    json_t *list = history_json(history, subjects);
    for (size_t i = 0; i < history->len; i++) {
        const Series *series = history->pdata[i];
        g_autofree char *title = metric_title(series->metric);
        json_object_update_new(
            json_array_get(list, i),
            json_pack("{s:o, s:b}", "metric", json_text(title), "decides",
                      !series->metric->informative && !series->metric->secondary));
    }
    json_t *report = report_new("history", "History", diagnostics);
    json_object_set_new(report, "history", list);
    return finish_take(html_page_start(), report);
}
