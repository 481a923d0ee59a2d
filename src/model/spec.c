#include "model/spec.h"

#include "base/text.h"

enum { DEFAULT_TIMEOUT_MS = 10 * 60 * 1000, DEFAULT_BUDGET_MS = 5000 };

static const size_t STRINGS[] = {
    offsetof(Spec, name),          offsetof(Spec, directory),  offsetof(Spec, setup),
    offsetof(Spec, teardown),      offsetof(Spec, stdin_path), offsetof(Spec, service_run),
    offsetof(Spec, service_ready), offsetof(Spec, harness),    offsetof(Spec, size_path),
};
static const size_t LISTS[] = {
    offsetof(Spec, argv),         offsetof(Spec, env),     offsetof(Spec, skip_objects),
    offsetof(Spec, skip_values),  offsetof(Spec, headers), offsetof(Spec, mappings),
    offsetof(Spec, gate_metrics),
};

static GHashTable *thresholds_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Spec *spec_new(void)
{
    Spec *spec = g_new0(Spec, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++)
        G_STRUCT_MEMBER(GStrv, spec, LISTS[i]) = g_new0(char *, 1);
    spec->timeout_ms = DEFAULT_TIMEOUT_MS;
    spec->budget_ms = DEFAULT_BUDGET_MS;
    spec->modes = MODES_DEFAULT;
    spec->gate = true;
    spec->thresholds = thresholds_new();
    spec->limits = limits_new();
    return spec;
}

static void copy_threshold(void *name, void *fraction, void *spec)
{
    spec_set_threshold(spec, name, *(double *)fraction);
}

Spec *spec_copy(const Spec *spec)
{
    Spec *copy = g_memdup2(spec, sizeof *spec);
    for (size_t i = 0; i < G_N_ELEMENTS(STRINGS); i++) {
        char **string = G_STRUCT_MEMBER_P(copy, STRINGS[i]);
        *string = g_strdup(*string);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        GStrv *list = G_STRUCT_MEMBER_P(copy, LISTS[i]);
        *list = g_strdupv(*list);
    }
    copy->thresholds = thresholds_new();
    g_hash_table_foreach(spec->thresholds, copy_threshold, copy);
    copy->limits = limits_new();
    limits_set_all(copy->limits, spec->limits);
    return copy;
}

void spec_free(Spec *spec)
{
    if (!spec)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(STRINGS); i++)
        g_free(G_STRUCT_MEMBER(char *, spec, STRINGS[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++)
        g_strfreev(G_STRUCT_MEMBER(GStrv, spec, LISTS[i]));
    g_hash_table_unref(spec->thresholds);
    g_ptr_array_unref(spec->limits);
    g_free(spec);
}

bool pairing_parse(const char *name, Pairing *pairing, GError **error)
{
    int choice =
        text_choose(name, "pairing", (const char *[]){"auto", "duet", "in-turn", NULL}, error);
    *pairing = MAX(choice, 0);
    return choice >= 0;
}

void spec_setenv(Spec *spec, const char *name, const char *value)
{
    value = value ?: g_getenv(name);
    if (value)
        spec->env = g_environ_setenv(spec->env, name, value, true);
}

void spec_set_threshold(Spec *spec, const char *name, double fraction)
{
    g_hash_table_insert(spec->thresholds, g_strdup(name), g_memdup2(&fraction, sizeof fraction));
}

const double *spec_find_threshold(const Spec *spec, const char *name)
{
    return g_hash_table_lookup(spec->thresholds, name);
}

double spec_threshold(const Spec *spec, const char *metric, Mode mode)
{
    const double *fraction = spec_find_threshold(spec, metric);
    if (!fraction)
        fraction = spec_find_threshold(spec, mode_name(mode));
    return fraction ? *fraction : mode_default_threshold(mode);
}

Metric *spec_new_metric(const Spec *spec, const char *name, Sampling sampling)
{
    const MetricKind *kind = metric_kind(name);
    const double *own = spec_find_threshold(spec, name) ?: spec_find_threshold(spec, kind->name);
    Metric *metric = metric_new_known(name, sampling);
    metric->threshold = own ? *own : spec_threshold(spec, name, kind->threshold_mode);
    // The cycles mode counts them too, but does not judge by them.
    metric->informative |= kind->mode == MODE_INSTRUCTIONS && spec->modes & 1U << MODE_CYCLES &&
                           !(spec->modes & 1U << MODE_INSTRUCTIONS);
    metric->informative &= !own && !g_strv_contains((const char **)spec->gate_metrics, name);
    return metric;
}

static bool is_measured(const Spec *spec, const char *metric)
{
    const MetricKind *kind = metric_kind(metric);
    return !kind || spec->size_path || spec->modes & 1U << kind->mode;
}

void spec_keep_gates_in_modes(Spec *spec)
{
    for (size_t i = spec->limits->len; i-- > 0;) {
        if (!is_measured(spec, ((const Limit *)spec->limits->pdata[i])->metric))
            g_ptr_array_remove_index(spec->limits, i);
    }
    g_auto(GStrv) gated = spec->gate_metrics;
    spec->gate_metrics = g_new0(char *, 1);
    for (char **metric = gated; *metric; metric++) {
        if (is_measured(spec, *metric))
            strv_extend(&spec->gate_metrics, (const char *[]){*metric, NULL});
    }
    // Nothing else was meant to fail the gate.
    spec->gate &= !*gated || *spec->gate_metrics || spec->limits->len > 0;
}
