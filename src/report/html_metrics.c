#include "report/html_metrics.h"

#include "base/units.h"
#include "report/distribution.h"
#include "report/phrases.h"
#include "stats/summary.h"

#include <math.h>

// A distribution is drawn from at most this many of its values, evenly spaced by rank.
enum { MOST_VALUES = 101 };

const char *html_tone(Tone tone)
{
    static const char *const CLASSES[] = {
        [TONE_PLAIN] = "",        [TONE_BAD] = "worse",   [TONE_GOOD] = "better",
        [TONE_UNSURE] = "unsure", [TONE_FAINT] = "faint", [TONE_STRONG] = ""};
    return CLASSES[tone];
}

static json_t *judgement_json(const Judgement *judgement, double threshold)
{
    double ratio = judgement->verdict == VERDICT_INCOMPARABLE ? NAN : judgement->ratio;
    return json_pack("{s:o, s:o, s:o, s:o}", "ratio", json_amount(ratio), "low",
                     json_amount(judgement->low), "high", json_amount(judgement->high), "threshold",
                     json_amount(threshold));
}

static json_t *row_json(const MetricRow *row)
{
    const MetricChange *metric = row->judged;
    return json_pack("{s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:s?, s:s, s:o}", "title",
                     json_text(row->metric), "decides", metric->role == ROLE_DECIDES, "value",
                     json_amount(metric->judgement.head), "base", json_text(row->base), "head",
                     json_text(row->head), "change", json_text(row->change), "interval",
                     json_text(row->interval), "verdict", row->verdict, "tone",
                     html_tone(row->tone), "judgement",
                     judgement_json(&metric->judgement, metric->head->threshold));
}

json_t *html_section_metrics(const Section *section)
{
    const BenchmarkChange *change = section->change;
    if (!change->metrics->len) {
        bool on_head = change->head && (!change->base || change->head->status == STATUS_OK);
        const Benchmark *side = on_head ? change->head : change->base;
        return side->status == STATUS_OK ? html_lone_metrics(side, !on_head) : json_array();
    }
    json_t *list = json_array();
    for (size_t i = 0; i < section->rows->len; i++)
        json_array_append_new(list, row_json(&g_array_index(section->rows, MetricRow, i)));
    return list;
}

json_t *html_lone_metrics(const Benchmark *benchmark, bool is_base)
{
    json_t *list = json_array();
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        const Metric *metric = benchmark->metrics->pdata[i];
        g_autofree char *title = phrase_metric(benchmark, metric);
        g_autofree char *value = format_quantity(metric_value(metric), metric->unit);
        json_array_append_new(list, json_pack("{s:o, s:b, s:o, s:o}", "title", json_text(title),
                                              "decides", !metric->informative && !metric->secondary,
                                              "value", json_amount(metric_value(metric)),
                                              is_base ? "base" : "head", json_text(value)));
    }
    return list;
}

static json_t *placing_json(const Ranking *ranking, const Placing *placing, bool is_first)
{
    const Judgement *judgement = &placing->judgement;
    g_autofree char *name =
        ranking->of_sides ? phrase_run(placing->run) : g_strdup(placing->benchmark->name);
    g_autofree char *value =
        format_quantity(judgement->base ? judgement->base * judgement->ratio : judgement->head,
                        placing->metric->unit);
    g_autofree char *behind = is_first ? NULL : format_change(judgement->ratio);
    g_autofree char *interval = is_first ? NULL : phrase_interval(judgement);
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o}", "rank", (json_int_t)placing->rank, "name",
                     json_text(name), "value", json_text(value), "behind", json_text(behind),
                     "interval", json_text(interval), "judgement", judgement_json(judgement, 0));
}

json_t *html_ranking(const RankingView *view)
{
    const GArray *placings = view->ranking->placings;
    json_t *list = json_array();
    for (size_t i = 0; i < placings->len; i++) {
        const Placing *placing = &g_array_index(placings, Placing, i);
        json_array_append_new(list, placing_json(view->ranking, placing, i == 0));
    }
    return json_pack("{s:o, s:b, s:o}", "title", json_text(view->title), "ofSides",
                     view->ranking->of_sides, "placings", list);
}

static void append_value(json_t *values, double value)
{
    if (isfinite(value))
        json_array_append_new(values, json_amount(fabs(value) < 1e4 ? value : round(value)));
}

static json_t *rounds_json(const Metric *metric)
{
    if (!metric || metric->rounds->len == 0)
        return json_null();
    size_t all = metric->rounds->len;
    g_autofree double *sorted = sorted_copy((const double *)metric->rounds->data, all);
    size_t count = MIN(all, MOST_VALUES);
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++)
        append_value(values, sorted[i * (all - 1) / MAX(count - 1, 1)]);
    return json_pack("{s:I, s:o, s:o}", "count", (json_int_t)all, "median",
                     json_amount(metric_value(metric)), "values", values);
}

static json_t *observed_json(const Observed *observed)
{
    if (!observed || observed->count <= 0)
        return json_null();
    json_t *values = json_array();
    for (int i = 0; i < MOST_VALUES; i++)
        append_value(values, distribution_estimate(observed, i / (MOST_VALUES - 1.0)));
    return json_pack("{s:I, s:o, s:o}", "count", (json_int_t)observed->count, "median",
                     json_amount(distribution_estimate(observed, 0.5)), "values", values);
}

static const Observed *find_observed(const Benchmark *benchmark, const Observed *like)
{
    for (size_t i = 0; benchmark && i < benchmark->observed->len; i++) {
        const Observed *observed = benchmark->observed->pdata[i];
        if (g_str_equal(observed->id, like->id) && g_strcmp0(observed->unit, like->unit) == 0)
            return observed;
    }
    return NULL;
}

static const Metric *find_metric(const Benchmark *benchmark, const Metric *like)
{
    const Metric *metric = benchmark ? benchmark_metric(benchmark, like->name) : NULL;
    return metric && g_str_equal(metric->unit, like->unit) ? metric : NULL;
}

static bool varies(const Metric *metric)
{
    Extremes extremes = metric ? metric_extremes(metric) : (Extremes){0};
    return extremes.least < extremes.most;
}

static json_t *spread_take(const char *title, const char *unit, const char *noun, bool decides,
                           json_t *base, json_t *head)
{
    return json_pack("{s:o, s:o, s:s, s:b, s:o, s:o}", "title", json_text(title), "unit",
                     json_text(unit ?: ""), "noun", noun, "decides", decides, "base", base, "head",
                     head);
}

json_t *html_spreads(const Benchmark *base, const Benchmark *head)
{
    const Benchmark *either = head ?: base;
    json_t *list = json_array();
    for (size_t i = 0; i < either->metrics->len; i++) {
        const Metric *metric = either->metrics->pdata[i];
        const Metric *before = find_metric(base, metric), *after = find_metric(head, metric);
        g_autofree char *title = metric_title(metric);
        if (sampling_has_readings(metric->sampling) && (varies(before) || varies(after)))
            json_array_append_new(list,
                                  spread_take(title, metric->unit, "rounds", !metric->informative,
                                              rounds_json(before), rounds_json(after)));
    }
    for (size_t i = 0; i < either->observed->len; i++) {
        const Observed *observed = either->observed->pdata[i];
        json_array_append_new(list, spread_take(observed->id, observed->unit, "values", true,
                                                observed_json(find_observed(base, observed)),
                                                observed_json(find_observed(head, observed))));
    }
    return list;
}
