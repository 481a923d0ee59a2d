#include "report/results_json.h"

#include "compare/gate.h"
#include "report/causes.h"
#include "report/distribution.h"
#include "report/phrases.h"

// Takes `value`, and leaves the member out if it is null.
static void set_optional(json_t *object, const char *key, json_t *value)
{
    if (!json_is_null(value))
        json_object_set_new(object, key, value);
}

static void set_named(json_t *object, const char *name, json_t *value)
{
    g_autofree char *key = g_utf8_make_valid(name, -1);
    json_object_set_new(object, key, value);
}

static json_t *texts_json(const GPtrArray *texts)
{
    return json_texts((char **)texts->pdata, texts->len);
}

static json_t *describe_run(const Run *run)
{
    return json_pack("{s:o, s:o, s:o, s:b, s:I, s:o, s:o}", "run",
                     run->id ? json_integer(run->id) : json_null(), "label", json_text(run->label),
                     "commit", json_text(run->commit), "dirty", run->dirty, "time",
                     (json_int_t)run->time, "source", json_text(run->source), "environment",
                     json_text_map(run->environment));
}

static json_t *metric_json(const Metric *metric)
{
    json_t *object = json_pack("{s:o, s:o}", "value", json_amount(metric_value(metric)), "unit",
                               json_text(metric->unit));
    set_optional(object, "engine", json_text(metric->engine));
    set_optional(object, "varies_because", json_text(metric->varies_because));
    json_object_set_new(object, "exact", json_boolean(metric->sampling == SAMPLING_EXACT));
    json_object_set_new(object, "higher_is_better", json_boolean(metric->higher_is_better));
    if (metric->sampling != SAMPLING_EXACT)
        set_optional(object, "distribution", distribution_json_metric(metric));
    return object;
}

static json_t *benchmark_json(const Benchmark *benchmark)
{
    json_t *metrics = json_object();
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        const Metric *metric = benchmark->metrics->pdata[i];
        set_named(metrics, metric->name, metric_json(metric));
    }
    json_t *observed = benchmark->observed->len ? json_object() : json_null();
    for (size_t i = 0; i < benchmark->observed->len; i++) {
        const Observed *values = benchmark->observed->pdata[i];
        set_named(observed, values->id, distribution_json_observed(values));
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    bool is_over_limit = gate_check_limits(benchmark, notes);
    phrase_add_notes(benchmark, notes);
    json_t *object =
        json_pack("{s:o, s:s, s:o, s:o}", "name", json_text(benchmark->name), "status",
                  status_name(benchmark->status), "metrics", metrics, "notes", texts_json(notes));
    if (is_over_limit)
        json_object_set_new(object, "over_limit", json_true());
    set_optional(object, "observed", observed);
    set_optional(object, "suite", json_text(benchmark->suite));
    set_optional(object, "error", json_text(benchmark->failure));
    return object;
}

static json_t *placing_json(const Placing *placing, bool is_first)
{
    const Judgement *judgement = &placing->judgement;
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "rank", (json_int_t)placing->rank,
                     "label", json_text(placing->run->label), "name",
                     json_text(placing->benchmark->name), "value", json_amount(judgement->head),
                     "ratio", json_amount(judgement->ratio), "low",
                     json_amount(is_first ? 1 : judgement->low), "high",
                     json_amount(is_first ? 1 : judgement->high));
}

static void set_rankings(json_t *document, const View *view)
{
    json_t *list = view->rankings->len ? json_array() : json_null();
    for (size_t i = 0; i < view->rankings->len; i++) {
        const Ranking *ranking = ((const RankingView *)view->rankings->pdata[i])->ranking;
        const Placing *placings = (const Placing *)ranking->placings->data;
        json_t *places = json_array();
        for (size_t j = 0; j < ranking->placings->len; j++)
            json_array_append_new(places, placing_json(&placings[j], j == 0));
        json_array_append_new(list, json_pack("{s:o, s:s, s:o, s:o, s:o}", "name",
                                              json_text(ranking->name), "of",
                                              ranking->of_sides ? "sides" : "benchmarks", "metric",
                                              json_text(placings->metric->name), "unit",
                                              json_text(placings->metric->unit), "places", places));
    }
    set_optional(document, "rankings", list);
}

json_t *run_json(const Run *run, const View *view)
{
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < run->benchmarks->len; i++)
        json_array_append_new(benchmarks, benchmark_json(run->benchmarks->pdata[i]));
    json_t *document = json_document(run->diagnostics);
    json_object_update_new(document, describe_run(run));
    json_object_set_new(document, "benchmarks", benchmarks);
    set_rankings(document, view);
    return document;
}

static json_t *metric_change_json(const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    json_t *object =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:s, s:o, s:s, s:o, s:b}", "base",
                  json_amount(judgement->base), "head", json_amount(judgement->head), "ratio",
                  json_amount(judgement->ratio), "low", json_amount(judgement->low), "high",
                  json_amount(judgement->high), "verdict", verdict_name(judgement->verdict), "unit",
                  json_text(metric->head->unit), "method", judgement->method, "threshold",
                  json_amount(metric->head->threshold), "decides", metric->role == ROLE_DECIDES);
    set_optional(object, "varies_because",
                 json_text(metric->head->varies_because ?: metric->base->varies_because));
    if (judgement->is_of_means)
        json_object_set_new(object, "of_means", json_true());
    set_optional(object, "engine", json_text(metric->head->engine));
    set_optional(object, "reason", json_text(judgement->reason));
    if (judgement->settling_budget_ms)
        json_object_set_new(object, "settling_budget_ms",
                            json_integer(judgement->settling_budget_ms));
    return object;
}

// An added or removed benchmark has values for one side only.
static json_t *metrics_json(const BenchmarkChange *change)
{
    json_t *metrics = json_object();
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        set_named(metrics, metric->head->name, metric_change_json(metric));
    }
    bool added = !change->base && change->verdict != VERDICT_FAILED;
    const Benchmark *only = added                                ? change->head
                            : change->verdict == VERDICT_REMOVED ? change->base
                                                                 : NULL;
    for (size_t i = 0; only && i < only->metrics->len; i++) {
        const Metric *metric = only->metrics->pdata[i];
        set_named(metrics, metric->name,
                  json_pack("{s:o, s:n, s:n, s:n, s:n, s:s, s:o}", added ? "head" : "base",
                            json_amount(metric_value(metric)), added ? "base" : "head", "ratio",
                            "low", "high", "verdict",
                            verdict_name(added ? VERDICT_ADDED : VERDICT_REMOVED), "unit",
                            json_text(metric->unit)));
    }
    return metrics;
}

static json_t *section_json(const Section *section)
{
    const BenchmarkChange *change = section->change;
    json_t *notes = texts_json(section->sentences);
    g_autoptr(json_t) of_measuring = texts_json(section->notes);
    json_array_extend(notes, of_measuring);
    json_t *object = json_pack("{s:o, s:s, s:b, s:o, s:o, s:o}", "name", json_text(change->name),
                               "verdict", verdict_name(change->verdict), "gate", change->gates,
                               "metrics", metrics_json(change), "functions",
                               explanation_json(change->functions), "notes", notes);
    set_optional(object, "headline", json_text(change->headline));
    set_optional(object, "decided_by",
                 json_text(change->ground ? change->ground->head->name : NULL));
    if (section->explanation)
        json_object_set_new(object, "explanation", texts_json(section->explanation->sentences));
    if (change->verdict == VERDICT_FAILED)
        json_object_set_new(object, "error", json_text(section->failure ?: change->headline));
    if (change->system_calls->len)
        json_object_set_new(object, "system_calls", causes_system_calls_json(change->system_calls));
    if (change->output_differs)
        json_object_set_new(object, "output_differs", json_true());
    if (change->is_over_limit)
        json_object_set_new(object, "over_limit", json_true());
    g_autofree char *column = change->column
                                  ? g_strconcat(change->profiles_service ? METRIC_OF_SERVICE : "",
                                                change->column->name, NULL)
                                  : NULL;
    set_optional(object, "functions_metric", json_text(column));
    set_optional(object, "accepted", json_text(change->accepted));
    return object;
}

static json_t *comparison_view_json(const ComparisonView *view)
{
    const Comparison *comparison = view->comparison;
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < view->sections->len; i++)
        json_array_append_new(benchmarks, section_json(view->sections->pdata[i]));
    json_t *document = json_document(comparison->diagnostics);
    json_object_update_new(document, json_pack("{s:s, s:o, s:o, s:o, s:o}", "verdict",
                                               verdict_name(comparison->verdict), "base",
                                               describe_run(comparison->base), "head",
                                               describe_run(comparison->head), "benchmarks",
                                               benchmarks, "notes", texts_json(view->remarks)));
    const Overall *overall = &view->overall;
    if (overall->count)
        json_object_set_new(document, "geometric_mean",
                            json_pack("{s:s, s:I, s:o, s:o, s:o}", "metric", overall->metric,
                                      "count", (json_int_t)overall->count, "ratio",
                                      json_amount(overall->ratio), "low", json_amount(overall->low),
                                      "high", json_amount(overall->high)));
    if (comparison->of_profiles)
        json_object_set(document, "functions",
                        json_object_get(json_array_get(benchmarks, 0), "functions"));
    return document;
}

static json_t *sides_json(const View *view)
{
    json_t *comparisons = json_array();
    for (size_t i = 0; i < view->comparisons->len; i++)
        json_array_append_new(comparisons, comparison_view_json(view->comparisons->pdata[i]));
    const ComparisonView *first = view->comparisons->pdata[0];
    json_t *document = json_document(view->diagnostics);
    json_object_update_new(
        document, json_pack("{s:s, s:o, s:o}", "verdict", verdict_name(view->verdict), "base",
                            describe_run(first->comparison->base), "comparisons", comparisons));
    return document;
}

json_t *view_json(const View *view)
{
    json_t *document = view->comparisons->len > 1
                           ? sides_json(view)
                           : comparison_view_json(view->comparisons->pdata[0]);
    set_rankings(document, view);
    return document;
}

json_t *comparison_json(const Comparison *comparison)
{
    g_autoptr(View) view = view_of_comparison(comparison);
    return view_json(view);
}
