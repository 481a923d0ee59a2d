#include "report/html.h"

#include "compare/findings.h"
#include "compare/history.h"
#include "report/explanation.h"
#include "report/history_report.h"
#include "report/html_metrics.h"
#include "report/html_page.h"
#include "report/html_profile.h"
#include "report/phrases.h"

// The page has room for this many stacks, which its profiles share. One that explains a change
// gets a larger share.
enum { PAGE_STACKS = 500000, FEWEST_STACKS = 100, SHARES_FOR_CHANGE = 10 };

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

static json_t *detail_new(const Benchmark *benchmark, const char *failure)
{
    return json_pack("{s:o, s:o, s:[], s:[], s:[]}", "failure", json_text(failure), "notes",
                     json_texts((char **)benchmark->notes->pdata, benchmark->notes->len),
                     "findings", "spreads", "profiles");
}

static void page_take_detail(GString *page, size_t index, json_t *detail)
{
    g_autofree char *id = g_strdup_printf("detail-%zu", index);
    html_page_take_data(page, id, detail);
}

static size_t count_profiles(const Benchmark *benchmark)
{
    size_t count = 0;
    for (Mode mode = 0; mode <= MODE_CALLS; mode++)
        count += benchmark->profiles[mode] != NULL;
    return count;
}

static json_t *lone_profile_json(const Profile *profile, const Run *run, size_t room)
{
    g_autoptr(Subject) subject = subject_of_profile(profile, run);
    return html_profile_json(subject, NULL, room);
}

static json_t *paired_profiles_json(const Comparison *comparison, const BenchmarkChange *change,
                                    size_t room)
{
    const Profile *profiles[SIDES] = {change->base_profile, change->head_profile};
    ColumnPair pair = {0};
    // Counts of unlike names pair up only when no name is asked for.
    if (!functions_pair_columns(profiles[SIDE_BASE], profiles[SIDE_HEAD], change->column->name,
                                &pair, NULL))
        functions_pair_columns(profiles[SIDE_BASE], profiles[SIDE_HEAD], NULL, &pair, NULL);
    g_autoptr(Subject) subject =
        subject_of_pair(profiles, pair, (const Run *[]){comparison->base, comparison->head});
    return html_profile_json(subject, change->functions, room);
}

static void detail_add_profiles(json_t *detail, const Benchmark *benchmark, const Run *run,
                                size_t room)
{
    for (Mode mode = 0; mode <= MODE_CALLS; mode++) {
        if (benchmark->profiles[mode] && profile_column_count(benchmark->profiles[mode]))
            json_array_append_new(json_object_get(detail, "profiles"),
                                  lone_profile_json(benchmark->profiles[mode], run, room));
    }
}

static size_t shares_of(const BenchmarkChange *change)
{
    if (change->verdict == VERDICT_ADDED)
        return count_profiles(change->head);
    return !change->head_profile ? 0 : change->verdict == VERDICT_UNCHANGED ? 1 : SHARES_FOR_CHANGE;
}

static json_t *culprit_json(const BenchmarkChange *change)
{
    bool moved = change->verdict == VERDICT_REGRESSED || change->verdict == VERDICT_IMPROVED;
    const FunctionChange *culprit =
        moved ? explanation_culprit(change->functions, change->verdict == VERDICT_IMPROVED) : NULL;
    if (!culprit || culprit->within_noise)
        return json_null();
    g_autofree char *place = explanation_place(culprit), *path = explanation_path(culprit);
    g_autofree char *delta = phrase_delta(culprit->delta, change->column);
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", json_text(culprit->name), "place",
                     json_text(place), "path", json_text(path), "delta", json_text(delta), "column",
                     json_text(change->column->name));
}

static json_t *change_detail(const Comparison *comparison, const BenchmarkChange *change,
                             size_t all_shares)
{
    g_autofree char *failure = phrase_failure(change);
    json_t *detail = detail_new(change->head ?: change->base, failure);
    json_object_set_new(detail, "findings",
                        json_texts((char **)change->findings->pdata, change->findings->len));
    json_object_set_new(detail, "culprit", culprit_json(change));
    // The rounds of a bare profile are bounds on its total, not measurements.
    if (!comparison->of_profiles)
        json_object_set_new(detail, "spreads", html_spreads(change->base, change->head));
    if (change->head_profile)
        json_array_append_new(
            json_object_get(detail, "profiles"),
            paired_profiles_json(comparison, change, room_for(shares_of(change), all_shares)));
    else if (change->verdict == VERDICT_ADDED)
        detail_add_profiles(detail, change->head, comparison->head, room_for(1, all_shares));
    return detail;
}

static json_t *change_summary(const BenchmarkChange *change)
{
    json_t *metrics = change->verdict == VERDICT_ADDED     ? html_lone_metrics(change->head, false)
                      : change->verdict == VERDICT_REMOVED ? html_lone_metrics(change->base, true)
                                                           : html_judged_metrics(change);
    return json_pack("{s:o, s:s, s:b, s:o}", "name", json_text(change->name), "verdict",
                     verdict_name(change->verdict), "tolerated",
                     change->verdict == VERDICT_REGRESSED && !change->gates, "metrics", metrics);
}

GString *html_comparison(const Comparison *comparison)
{
    g_autoptr(GPtrArray) changes = comparison_worst_first(comparison);
    size_t all_shares = 0;
    for (size_t i = 0; i < changes->len; i++)
        all_shares += shares_of(changes->pdata[i]);

    GString *page = html_page_start();
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < changes->len; i++) {
        json_array_append_new(benchmarks, change_summary(changes->pdata[i]));
        page_take_detail(page, i, change_detail(comparison, changes->pdata[i], all_shares));
    }
    g_autofree char *tally = phrase_tally(comparison);
    json_t *report = report_new("comparison", tally, comparison->diagnostics);
    report_add_side(report, comparison->base);
    report_add_side(report, comparison->head);
    json_object_set_new(report, "verdict", json_string(verdict_name(comparison->verdict)));
    json_object_set_new(report, "benchmarks", benchmarks);
    return finish_take(page, report);
}

GString *html_run(const Run *run)
{
    size_t all_shares = 0;
    for (size_t i = 0; i < run->benchmarks->len; i++)
        all_shares += count_profiles(run->benchmarks->pdata[i]);

    GString *page = html_page_start();
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        json_array_append_new(benchmarks,
                              json_pack("{s:o, s:s?, s:o}", "name", json_text(benchmark->name),
                                        "verdict", benchmark->status == STATUS_OK ? NULL : "failed",
                                        "metrics", html_lone_metrics(benchmark, false)));
        json_t *detail = detail_new(benchmark, benchmark->failure);
        json_object_set_new(detail, "spreads", html_spreads(NULL, benchmark));
        detail_add_profiles(detail, benchmark, run, room_for(1, all_shares));
        page_take_detail(page, i, detail);
    }
    size_t count = run->benchmarks->len;
    g_autofree char *title = g_strdup_printf("%zu benchmark%s", count, count == 1 ? "" : "s");
    json_t *report = report_new("run", title, run->diagnostics);
    report_add_side(report, run);
    json_object_set_new(report, "benchmarks", benchmarks);
    return finish_take(page, report);
}

GString *html_profile(const Profile *profile, const char *title, const Run *run,
                      const Diagnostics *diagnostics)
{
    json_t *report = report_new("profile", title, diagnostics);
    if (run)
        report_add_side(report, run);
    json_object_set_new(report, "profile", lone_profile_json(profile, run, PAGE_STACKS));
    return finish_take(html_page_start(), report);
}

GString *html_history(const GPtrArray *history, GHashTable *subjects,
                      const Diagnostics *diagnostics)
{
    json_t *list = history_json(history, subjects);
    for (size_t i = 0; i < history->len; i++) {
        const Series *series = history->pdata[i];
        g_autofree char *title = metric_title(series->metric);
        json_object_update_new(json_array_get(list, i),
                               json_pack("{s:o, s:b}", "metric", json_text(title), "decides",
                                         !series->metric->informative));
    }
    json_t *report = report_new("history", "History", diagnostics);
    json_object_set_new(report, "history", list);
    return finish_take(html_page_start(), report);
}
