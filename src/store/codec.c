#include "store/codec.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>

// Each struct's plain members are described once, for writing and for reading.
typedef enum { FIELD_TEXT, FIELD_NEEDED_TEXT, FIELD_FLAG, FIELD_INTEGER, FIELD_REAL } FieldKind;

typedef struct {
    const char *key;
    FieldKind kind;
    size_t offset;
} Field;

#define FIELD(Type, member, kind)                                                                  \
    {                                                                                              \
#member, FIELD_##kind, offsetof(Type, member)                                              \
    }

// clang-format off
static const Field RUN[] = {
    FIELD(Run, time, INTEGER), FIELD(Run, commit, TEXT), FIELD(Run, dirty, FLAG),
    FIELD(Run, label, TEXT), FIELD(Run, source, NEEDED_TEXT), FIELD(Run, session, TEXT), {0}};
static const Field TRAILER[] = {
    FIELD(Trailer, commit, NEEDED_TEXT), FIELD(Trailer, text, NEEDED_TEXT), {0}};
static const Field DIAGNOSTIC[] = {
    FIELD(Diagnostic, code, NEEDED_TEXT), FIELD(Diagnostic, subject, TEXT),
    FIELD(Diagnostic, message, NEEDED_TEXT), FIELD(Diagnostic, hint, TEXT),
    FIELD(Diagnostic, count, INTEGER), {0}};
static const Field BENCHMARK[] = {
    FIELD(Benchmark, suite, TEXT), FIELD(Benchmark, failure, TEXT), FIELD(Benchmark, gate, FLAG),
    FIELD(Benchmark, accepted, TEXT), FIELD(Benchmark, position, INTEGER),
    FIELD(Benchmark, duration_ms, INTEGER), FIELD(Benchmark, same_output, FLAG),
    FIELD(Benchmark, times_itself, FLAG), FIELD(Benchmark, output.digest, TEXT),
    FIELD(Benchmark, output.bytes, INTEGER), FIELD(Benchmark, output.is_steady, FLAG), {0}};
static const Field LIMIT[] = {FIELD(Limit, metric, NEEDED_TEXT), FIELD(Limit, ceiling, REAL), {0}};
static const Field METRIC[] = {
    FIELD(Metric, name, NEEDED_TEXT), FIELD(Metric, unit, NEEDED_TEXT),
    FIELD(Metric, higher_is_better, FLAG), FIELD(Metric, engine, TEXT),
    FIELD(Metric, conditions, TEXT), FIELD(Metric, threshold, REAL), FIELD(Metric, least, REAL),
    FIELD(Metric, error_rate, REAL), FIELD(Metric, informative, FLAG),
    FIELD(Metric, secondary, FLAG), FIELD(Metric, spent_ms, INTEGER),
    FIELD(Metric, varies_because, TEXT), {0}};
static const Field OBSERVED[] = {
    FIELD(Observed, id, NEEDED_TEXT), FIELD(Observed, unit, TEXT), FIELD(Observed, count, INTEGER),
    FIELD(Observed, minimum, REAL), FIELD(Observed, maximum, REAL), {0}};
static const Field BUCKET[] = {
    FIELD(Bucket, low, REAL), FIELD(Bucket, high, REAL), FIELD(Bucket, count, INTEGER), {0}};
static const Field CALL_TALLY[] = {
    FIELD(CallTally, function, NEEDED_TEXT), FIELD(CallTally, parameter, TEXT),
    FIELD(CallTally, value, TEXT), FIELD(CallTally, count, INTEGER),
    FIELD(CallTally, caller, TEXT), FIELD(CallTally, file, TEXT), FIELD(CallTally, line, INTEGER),
    {0}};
// clang-format on

static json_t *write_fields(const Field *fields, const void *record)
{
    json_t *object = json_object();
    for (const Field *field = fields; field->key; field++) {
        const void *member = (const char *)record + field->offset;
        json_t *value = field->kind == FIELD_FLAG      ? json_boolean(*(const bool *)member)
                        : field->kind == FIELD_INTEGER ? json_integer(*(const int64_t *)member)
                        : field->kind == FIELD_REAL    ? json_amount(*(const double *)member)
                                                       : json_text(*(char *const *)member);
        if (!json_is_null(value))
            json_object_set_new(object, field->key, value);
    }
    return object;
}

static bool damaged(const char *key, GError **error)
{
    return fail(error, TARE_ERROR_BAD_DATA, "'%s' is missing or has a value that tare never writes",
                key);
}

// A member that is absent keeps its value.
static bool read_field(const Field *field, const json_t *value, void *member)
{
    if (!value)
        return field->kind != FIELD_NEEDED_TEXT;
    if (field->kind == FIELD_FLAG && json_is_boolean(value)) {
        *(bool *)member = json_is_true(value);
    } else if (field->kind == FIELD_INTEGER && json_is_number(value)) {
        double number = json_number_value(value);
        if (number < 0 || (json_is_real(value) && (number != floor(number) || number > 9e18)))
            return false;
        *(int64_t *)member = json_is_integer(value) ? json_integer_value(value) : (int64_t)number;
    } else if (field->kind == FIELD_REAL && json_is_number(value)) {
        *(double *)member = json_number_value(value);
    } else if (field->kind <= FIELD_NEEDED_TEXT && json_is_string(value)) {
        g_free(*(char **)member);
        *(char **)member = g_strdup(json_string_value(value));
    } else {
        return false;
    }
    return true;
}

static bool read_fields(const Field *fields, const json_t *object, void *record, GError **error)
{
    for (const Field *field = fields; field->key; field++) {
        if (!read_field(field, json_object_get(object, field->key), (char *)record + field->offset))
            return damaged(field->key, error);
    }
    return true;
}

// Calls `read` for each item of the list `key`.
static bool read_list(const json_t *object, const char *key, void *owner,
                      bool (*read)(void *owner, const json_t *item, GError **error), GError **error)
{
    const json_t *list = json_object_get(object, key);
    if (list && !json_is_array(list))
        return damaged(key, error);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read(owner, json_array_get(list, i), error))
            return false;
    }
    return true;
}

static void write_list(json_t *object, const char *key, const GPtrArray *items,
                       json_t *(*write)(const void *item))
{
    if (items->len == 0)
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < items->len; i++)
        json_array_append_new(list, write(items->pdata[i]));
    json_object_set_new(object, key, list);
}

static json_t *write_trailer(const void *trailer)
{
    return write_fields(TRAILER, trailer);
}

static bool read_trailer(void *run, const json_t *object, GError **error)
{
    return read_fields(TRAILER, object, run_add_trailer(run, NULL, NULL), error);
}

json_t *codec_write_run(const Run *run)
{
    json_t *object = write_fields(RUN, run);
    json_t *diagnostics = json_array();
    for (size_t i = 0; i < diagnostics_count(run->diagnostics); i++)
        json_array_append_new(diagnostics,
                              write_fields(DIAGNOSTIC, diagnostics_get(run->diagnostics, i)));
    json_object_set_new(object, "environment", json_text_map(run->environment));
    json_object_set_new(object, "diagnostics", diagnostics);
    write_list(object, "trailers", run->trailers, write_trailer);
    return object;
}

static bool read_diagnostic(void *diagnostics, const json_t *object, GError **error)
{
    Diagnostic diagnostic = {0};
    bool read = read_fields(DIAGNOSTIC, object, &diagnostic, error);
    if (read)
        diagnostics_add(diagnostics, &diagnostic);
    g_free(diagnostic.code);
    g_free(diagnostic.subject);
    g_free(diagnostic.message);
    g_free(diagnostic.hint);
    return read;
}

Run *codec_read_run(const json_t *object, GError **error)
{
    g_autoptr(Run) run = run_new(NULL);
    if (!read_fields(RUN, object, run, error) ||
        !read_list(object, "diagnostics", run->diagnostics, read_diagnostic, error) ||
        !read_list(object, "trailers", run, read_trailer, error))
        return NULL;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(object, "environment"), name, value)
        run_set_environment(run, name, json_string_value(value) ?: "");
    return g_steal_pointer(&run);
}

static json_t *write_metric(const void *item)
{
    const Metric *metric = item;
    json_t *object = write_fields(METRIC, metric);
    json_t *rounds = json_array();
    for (size_t i = 0; i < metric->rounds->len; i++) {
        double round = g_array_index(metric->rounds, double, i);
        if (isfinite(round))
            json_array_append_new(rounds, json_amount(round));
    }
    json_object_set_new(object, "mode", json_string(mode_name(metric->mode)));
    json_object_set_new(object, "sampling", json_string(sampling_name(metric->sampling)));
    json_object_set_new(object, "rounds", rounds);
    return object;
}

static bool read_round(void *metric, const json_t *value, GError **error)
{
    metric_add_round(metric, json_number_value(value));
    return json_is_number(value) || damaged("rounds", error);
}

static bool read_metric(void *benchmark, const json_t *object, GError **error)
{
    g_autoptr(Metric) metric = metric_new(NULL, NULL, 0, 0);
    const char *sampling = json_text_member(object, "sampling");
    while (g_strcmp0(sampling, sampling_name(metric->sampling)) != 0) {
        if (metric->sampling++ == SAMPLING_SUMMARY)
            return damaged("sampling", error);
    }
    if (!mode_parse(json_text_member(object, "mode") ?: "", &metric->mode, NULL))
        return damaged("mode", error);
    if (!read_fields(METRIC, object, metric, error) ||
        !read_list(object, "rounds", metric, read_round, error))
        return false;
    if (metric->threshold < 0 || metric->error_rate < 0 || metric->error_rate >= 1)
        return damaged(metric->threshold < 0 ? "threshold" : "error_rate", error);
    benchmark_take_metric(benchmark, g_steal_pointer(&metric));
    return true;
}

static json_t *write_observed(const void *item)
{
    const Observed *observed = item;
    json_t *object = write_fields(OBSERVED, observed);
    json_t *buckets = json_array();
    for (size_t i = 0; i < observed->buckets->len; i++)
        json_array_append_new(buckets,
                              write_fields(BUCKET, &g_array_index(observed->buckets, Bucket, i)));
    json_object_set_new(object, "buckets", buckets);
    return object;
}

static bool read_bucket(void *buckets, const json_t *object, GError **error)
{
    Bucket bucket = {0};
    bool read = read_fields(BUCKET, object, &bucket, error);
    g_array_append_val(buckets, bucket);
    return read;
}

static bool read_observed(void *benchmark, const json_t *object, GError **error)
{
    Observed *observed = benchmark_add_observed(benchmark, "", "");
    return read_fields(OBSERVED, object, observed, error) &&
           read_list(object, "buckets", observed->buckets, read_bucket, error);
}

static json_t *write_calls(const void *tally)
{
    return write_fields(CALL_TALLY, tally);
}

static bool read_calls(void *owner, const json_t *object, GError **error)
{
    Benchmark *benchmark = owner;
    benchmark_add_calls(benchmark, NULL, NULL, NULL, 0);
    CallTally *tally = benchmark->calls->pdata[benchmark->calls->len - 1];
    return read_fields(CALL_TALLY, object, tally, error) &&
           (!tally->parameter == !tally->value || damaged("value", error));
}

static json_t *write_note(const void *note)
{
    return json_text(note);
}

static bool read_note(void *benchmark, const json_t *value, GError **error)
{
    if (!json_is_string(value))
        return damaged("notes", error);
    g_ptr_array_add(((Benchmark *)benchmark)->notes, g_strdup(json_string_value(value)));
    return true;
}

static json_t *write_limit(const void *limit)
{
    return write_fields(LIMIT, limit);
}

static bool read_limit(void *limits, const json_t *object, GError **error)
{
    return read_fields(LIMIT, object, limits_set(limits, NULL, 0), error);
}

static bool read_gate_metric(void *names, const json_t *value, GError **error)
{
    strv_extend(names, (const char *[]){json_string_value(value), NULL});
    return json_is_string(value) || damaged("gate_metrics", error);
}

json_t *codec_write_benchmark(const Benchmark *benchmark)
{
    json_t *object = json_pack("{s:o, s:s}", "name", json_text(benchmark->name), "status",
                               status_name(benchmark->status));
    json_object_update_new(object, write_fields(BENCHMARK, benchmark));
    write_list(object, "metrics", benchmark->metrics, write_metric);
    write_list(object, "observed", benchmark->observed, write_observed);
    write_list(object, "calls", benchmark->calls, write_calls);
    write_list(object, "notes", benchmark->notes, write_note);
    write_list(object, "limits", benchmark->limits, write_limit);
    GPtrArray gated = {(void **)benchmark->gate_metrics, g_strv_length(benchmark->gate_metrics)};
    write_list(object, "gate_metrics", &gated, write_note);
    return object;
}

static bool read_status(Benchmark *benchmark, const json_t *object, GError **error)
{
    const char *status = json_text_member(object, "status");
    while (g_strcmp0(status, status_name(benchmark->status)) != 0) {
        if (benchmark->status++ == STATUS_TIMEOUT)
            return damaged("status", error);
    }
    return benchmark->status == STATUS_OK || benchmark->failure || damaged("failure", error);
}

Benchmark *codec_read_benchmark(Run *run, const json_t *object, GError **error)
{
    const char *name = json_text_member(object, "name");
    if (!name || run_find(run, name)) {
        damaged("name", error);
        return NULL;
    }
    Benchmark *benchmark = run_benchmark(run, name);
    bool read =
        read_fields(BENCHMARK, object, benchmark, error) && read_status(benchmark, object, error) &&
        read_list(object, "metrics", benchmark, read_metric, error) &&
        read_list(object, "observed", benchmark, read_observed, error) &&
        read_list(object, "calls", benchmark, read_calls, error) &&
        read_list(object, "limits", benchmark->limits, read_limit, error) &&
        read_list(object, "gate_metrics", &benchmark->gate_metrics, read_gate_metric, error) &&
        read_list(object, "notes", benchmark, read_note, error);
    return read ? benchmark : NULL;
}
