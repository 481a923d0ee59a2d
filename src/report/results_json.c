#include "report/results_json.h"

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
    json_t *object = json_pack("{s:o, s:s, s:o, s:o}", "name", json_text(benchmark->name), "status",
                               status_name(benchmark->status), "metrics", metrics, "notes",
                               json_texts((char **)benchmark->notes->pdata, benchmark->notes->len));
    set_optional(object, "observed", observed);
    set_optional(object, "suite", json_text(benchmark->suite));
    set_optional(object, "error", json_text(benchmark->failure));
    return object;
}

json_t *run_json(const Run *run)
{
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < run->benchmarks->len; i++)
        json_array_append_new(benchmarks, benchmark_json(run->benchmarks->pdata[i]));
    json_t *document = json_document(run->diagnostics);
    json_object_update_new(document, describe_run(run));
    json_object_set_new(document, "benchmarks", benchmarks);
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
                  json_amount(metric->head->threshold), "decides", !metric->head->informative);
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
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        set_named(metrics, metric->head->name, metric_change_json(metric));
    }
    bool added = change->verdict == VERDICT_ADDED;
    const Benchmark *only = added                                ? change->head
                            : change->verdict == VERDICT_REMOVED ? change->base
                                                                 : NULL;
    for (size_t i = 0; only && i < only->metrics->len; i++) {
        const Metric *metric = only->metrics->pdata[i];
        set_named(metrics, metric->name,
                  json_pack("{s:o, s:n, s:n, s:n, s:n, s:s, s:o}", added ? "head" : "base",
                            json_amount(metric_value(metric)), added ? "base" : "head", "ratio",
                            "low", "high", "verdict", verdict_name(change->verdict), "unit",
                            json_text(metric->unit)));
    }
    return metrics;
}

static json_t *functions_json(const GPtrArray *functions)
{
    json_t *list = json_array();
    for (size_t i = 0; i < functions->len; i++) {
        const FunctionChange *function = functions->pdata[i];
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:I, s:I, s:I, s:o, s:o}", "name",
                            json_text(function->name), "file", json_text(function->file), "line",
                            function->line ? json_integer(function->line) : json_null(), "base",
                            (json_int_t)function->base, "head", (json_int_t)function->head, "delta",
                            (json_int_t)function->delta, "module", json_text(function->module),
                            "path", json_texts(function->path, g_strv_length(function->path))));
    }
    return list;
}

static json_t *change_json(const BenchmarkChange *change)
{
    json_t *notes = json_texts((char **)change->findings->pdata, change->findings->len);
    for (size_t i = 0; change->head && i < change->head->notes->len; i++)
        json_array_append_new(notes, json_text(change->head->notes->pdata[i]));
    json_t *object = json_pack("{s:o, s:s, s:b, s:o, s:o, s:o}", "name", json_text(change->name),
                               "verdict", verdict_name(change->verdict), "gate", change->gates,
                               "metrics", metrics_json(change), "functions",
                               functions_json(change->functions), "notes", notes);
    g_autofree char *failure = phrase_failure(change);
    set_optional(object, "error", json_text(failure));
    set_optional(object, "functions_metric",
                 json_text(change->column ? change->column->name : NULL));
    set_optional(object, "accepted", json_text(change->head ? change->head->accepted : NULL));
    return object;
}

json_t *comparison_json(const Comparison *comparison)
{
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < comparison->benchmarks->len; i++)
        json_array_append_new(benchmarks, change_json(comparison->benchmarks->pdata[i]));
    json_t *document = json_document(comparison->diagnostics);
    json_object_update_new(
        document, json_pack("{s:s, s:o, s:o, s:o}", "verdict", verdict_name(comparison->verdict),
                            "base", describe_run(comparison->base), "head",
                            describe_run(comparison->head), "benchmarks", benchmarks));
    if (comparison->of_profiles)
        json_object_set(document, "functions",
                        json_object_get(json_array_get(benchmarks, 0), "functions"));
    return document;
}
