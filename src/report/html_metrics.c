#include "report/html_metrics.h"

#include "compare/findings.h"
#include "report/distribution.h"
#include "report/phrases.h"
#include "stats/summary.h"

#include <math.h>

// A distribution is drawn from at most this many of its values, evenly spaced by rank.
enum { MOST_VALUES = 101 };

static json_t *metric_json(const Metric *metric, double base, double head)
{
    g_autofree char *title = metric_title(metric);
    return json_pack("{s:o, s:o, s:b, s:o, s:o}", "title", json_text(title), "unit",
                     json_text(metric->unit), "decides", !metric->informative, "base",
                     json_amount(base), "head", json_amount(head));
}

json_t *html_judged_metrics(const BenchmarkChange *change)
{
    json_t *list = json_array();
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        const Judgement *judgement = &metric->judgement;
        g_autofree char *interval = phrase_interval(judgement);
        double ratio = judgement->verdict == VERDICT_INCOMPARABLE ? NAN : judgement->ratio;
        json_t *object = metric_json(metric->head, judgement->base, judgement->head);
        json_object_set_new(object, "baseUnit", json_text(metric->base->unit));
        json_object_set_new(
            object, "judgement",
            json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "verdict", verdict_name(judgement->verdict),
                      "ratio", json_amount(ratio), "low", json_amount(judgement->low), "high",
                      json_amount(judgement->high), "threshold",
                      json_amount(metric->head->threshold), "interval", json_text(interval)));
        json_array_append_new(list, object);
    }
    return list;
}

json_t *html_lone_metrics(const Benchmark *benchmark, bool is_base)
{
    json_t *list = json_array();
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        const Metric *metric = benchmark->metrics->pdata[i];
        double value = metric_value(metric);
        json_array_append_new(list,
                              metric_json(metric, is_base ? value : NAN, is_base ? NAN : value));
    }
    return list;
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
        if (varies(before) || varies(after))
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
