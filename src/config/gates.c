#include "config/gates.h"

#include "base/text.h"
#include "base/units.h"
#include "config/keys.h"

static bool may_be_of_service(const MetricKind *kind)
{
    return kind->mode == MODE_INSTRUCTIONS || kind->mode == MODE_CYCLES ||
           kind->mode == MODE_MEMORY || g_str_equal(kind->name, METRIC_CPU_TIME) ||
           g_str_equal(kind->name, METRIC_PEAK_RSS);
}

static GStrv metric_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const MetricKind *kind = METRIC_KINDS; kind->name; kind++) {
        if (!kind->higher_is_better)
            g_strv_builder_add(names, kind->name);
    }
    for (const MetricKind *kind = METRIC_KINDS; kind->name; kind++) {
        g_autofree char *name = g_strconcat(METRIC_OF_SERVICE, kind->name, NULL);
        if (may_be_of_service(kind))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static bool expect_one_of(const Node *name, GStrv names, const char *kind, GError **error)
{
    if (g_strv_contains((const char **)names, name->text))
        return true;
    g_autofree char *suggestion = text_suggest(name->text, (const char **)names);
    return node_fail(name, error, "no %s is named '%s'; %s", kind, name->text, suggestion);
}

static bool read_percentage(const Node *name, const Node *value, Spec *spec, GError **error)
{
    double fraction = 0;
    if (!value_expect_text(value, name->text, error))
        return false;
    if (!parse_percentage(value->text, &fraction, error))
        return node_locate(value, error);
    spec_set_threshold(spec, name->text, fraction);
    return true;
}

// Under `values`, any name is the id of an observed value.
static bool read_value_thresholds(const Node *values, Spec *spec, GError **error)
{
    if (values->kind != NODE_MAPPING)
        return node_fail(values, error, "'values' takes a mapping, like {latency: 10%%}");
    for (size_t i = 0; i < values->keys->len; i++) {
        if (!read_percentage(values->keys->pdata[i], values->items->pdata[i], spec, error))
            return false;
    }
    return true;
}

bool gates_read_thresholds(const Node *mapping, Spec *spec, GError **error)
{
    g_auto(GStrv) names = metric_names();
    for (size_t mode = 0; mode < MODE_COUNT; mode++) {
        if (!metric_kind(mode_name(mode)))
            strv_extend(&names, (const char *[]){mode_name(mode), NULL});
    }
    strv_extend(&names, (const char *[]){"values", NULL});
    for (size_t i = 0; i < mapping->keys->len; i++) {
        const Node *name = mapping->keys->pdata[i];
        const Node *setting = mapping->items->pdata[i];
        if (!expect_one_of(name, names, "threshold", error) ||
            !(g_str_equal(name->text, "values") ? read_value_thresholds(setting, spec, error)
                                                : read_percentage(name, setting, spec, error)))
            return false;
    }
    return true;
}

bool gates_read_limits(const Node *mapping, Spec *spec, GError **error)
{
    g_auto(GStrv) names = metric_names();
    for (size_t i = 0; i < mapping->keys->len; i++) {
        const Node *name = mapping->keys->pdata[i];
        const Node *setting = mapping->items->pdata[i];
        double ceiling = 0;
        // In braces, YAML ends a value at a comma, so that the rest of 1,500 reads as a name.
        if (i > 0 && g_ascii_isdigit(*name->text))
            return node_fail(name, error,
                             "a comma ends a value here; write a limit like 1500 or 1.5M");
        if (!expect_one_of(name, names, "metric", error) ||
            !value_expect_text(setting, name->text, error))
            return false;
        if (!parse_quantity(setting->text, metric_kind(name->text)->unit, &ceiling, error))
            return node_locate(setting, error);
        limits_set(spec->limits, name->text, ceiling);
    }
    return true;
}

bool gates_read_gate(const Node *value, Spec *spec, GError **error)
{
    g_strfreev(spec->gate_metrics);
    spec->gate_metrics = g_new0(char *, 1);
    bool is_list = value->kind == NODE_SEQUENCE;
    if (!is_list && !metric_kind(value->text))
        return value_read_switch(value, "gate", &spec->gate, NULL) ||
               node_fail(value, error,
                         "'gate' takes true or false, or metrics, like [instructions]");
    g_auto(GStrv) names = metric_names();
    size_t count = is_list ? value->items->len : 1;
    spec->gate = count > 0;
    for (size_t i = 0; i < count; i++) {
        const Node *name = is_list ? value->items->pdata[i] : value;
        if (!value_expect_text(name, "gate", error) || !expect_one_of(name, names, "metric", error))
            return false;
        strv_extend(&spec->gate_metrics, (const char *[]){name->text, NULL});
    }
    return true;
}

// Why the entry cannot have that metric, or NULL.
static const char *find_obstacle(const Spec *spec, const char *metric)
{
    Mode mode = metric_kind(metric)->mode;
    if ((mode == MODE_SIZE) != (spec->size_path != NULL))
        return spec->size_path ? "a `size` entry has only file_bytes and code_bytes"
                               : "only a `size` entry has it";
    if (g_str_has_prefix(metric, METRIC_OF_SERVICE) && (!spec->service_run || spec->is_suite))
        return "only a `run` entry with a `service` has it";
    return mode == MODE_CALLS && !*spec->headers ? "that needs a `header`" : NULL;
}

// Sets `applies`. `own` is the entry's own key that may name it, or NULL.
static bool need_metric(Spec *spec, const char *metric, const Node *own, bool *applies,
                        GError **error)
{
    const char *obstacle = find_obstacle(spec, metric);
    *applies = !obstacle;
    spec->modes |= obstacle ? 0 : 1U << metric_kind(metric)->mode;
    return !obstacle || !own || node_fail(own, error, "this entry has no %s: %s", metric, obstacle);
}

bool gates_complete(const Node *entry, Spec *spec, GError **error)
{
    bool applies = false;
    for (size_t i = spec->limits->len; i-- > 0;) {
        const char *metric = ((const Limit *)spec->limits->pdata[i])->metric;
        const Node *limits = node_get(entry, "limits");
        if (!need_metric(spec, metric, limits ? node_get(limits, metric) : NULL, &applies, error))
            return false;
        if (!applies)
            g_ptr_array_remove_index(spec->limits, i);
    }
    g_auto(GStrv) gated = spec->gate_metrics;
    spec->gate_metrics = g_new0(char *, 1);
    for (char **metric = gated; *metric; metric++) {
        if (!need_metric(spec, *metric, node_get(entry, "gate"), &applies, error))
            return false;
        strv_extend(&spec->gate_metrics, (const char *[]){applies ? *metric : NULL, NULL});
    }
    return true;
}
