#include "compare/gate.h"

#include "base/units.h"

bool gate_names(const Benchmark *benchmark, const Metric *metric)
{
    const char *const *names = (const char *const *)benchmark->gate_metrics;
    return g_strv_contains(names, metric->name) ||
           (!metric->informative && g_strv_contains(names, mode_name(metric->mode)));
}

void gate_apply_metrics(BenchmarkChange *change)
{
    if (!*change->head->gate_metrics)
        return;
    const MetricChange *failing = NULL;
    bool is_measured = false;
    for (size_t i = 0; i < change->metrics->len; i++) {
        MetricChange *metric = change_metric_at(change, i);
        if (!gate_names(change->head, metric->head))
            continue;
        is_measured |= metric->judgement.verdict != VERDICT_INCOMPARABLE;
        if (metric->judgement.verdict == VERDICT_REGRESSED) {
            metric->role = ROLE_DECIDES;
            failing = failing ?: metric;
        }
    }
    g_autofree char *list = g_strjoinv(", ", change->head->gate_metrics);
    if (failing && change->verdict != VERDICT_REGRESSED)
        change_say(change, "It has `gate: [%s]`, which fails whatever the clock says.", list);
    if (failing) {
        change->verdict = VERDICT_REGRESSED;
        change->ground = failing;
    } else if (change->verdict == VERDICT_REGRESSED && change->gates) {
        change->gates = false;
        change_say(change, "It has `gate: [%s]`, so this fails nothing.", list);
    } else if (!is_measured && change->verdict != VERDICT_REGRESSED) {
        change->verdict = VERDICT_INCOMPARABLE;
        change->ground = NULL;
        change_say(change, "It has `gate: [%s]`, and nothing in that list was compared.", list);
    }
}

void gate_apply_output(BenchmarkChange *change)
{
    const Printed *before = &change->base->output;
    const Printed *after = &change->head->output;
    bool must_match = change->head->same_output;
    if (!before->digest || !after->digest)
        return;
    g_autofree char *from = format_quantity((double)before->bytes, "bytes");
    g_autofree char *to = format_quantity((double)after->bytes, "bytes");
    bool is_silent = before->bytes > 0 && after->bytes == 0;
    if (is_silent) {
        change_say(change, "The output differs: the base printed %s, and the head nothing.", from);
    } else if (before->is_steady && after->is_steady) {
        if (g_str_equal(before->digest, after->digest))
            return;
        change_say(change, "The output differs: the base printed %s, and the head %s%s.", from, to,
                   before->bytes == after->bytes ? " of something else" : "");
    } else if (must_match && before->is_steady != after->is_steady) {
        change_say(change, "The output differs: only the %s prints the same in every run.",
                   before->is_steady ? "base" : "head");
    } else {
        if (must_match)
            change_say(change,
                       "`same_output` cannot be checked, as each side's output differs from "
                       "run to run.");
        return;
    }
    change->output_differs = true;
    if (must_match) {
        change->verdict = VERDICT_FAILED;
        change->ground = NULL;
        g_free(change->headline);
        change->headline = g_strdup("the output differs");
        change_say(change, "It has `same_output: true`, so that is a failure.");
    }
}

bool gate_fails_output(const Benchmark *base, const Benchmark *head)
{
    g_autoptr(BenchmarkChange) change = change_new(base, head);
    gate_apply_output(change);
    return change->verdict == VERDICT_FAILED;
}

bool gate_check_limits(const Benchmark *benchmark, GPtrArray *sentences)
{
    bool is_over = false;
    for (size_t i = 0; benchmark->status == STATUS_OK && i < benchmark->limits->len; i++) {
        const Limit *limit = benchmark->limits->pdata[i];
        const Metric *metric = benchmark_metric(benchmark, limit->metric);
        if (!metric) {
            g_ptr_array_add(
                sentences,
                g_strdup_printf("The limit on %s was not checked, as no mode measured it.",
                                limit->metric));
        } else if (metric_value(metric) > limit->ceiling) {
            g_autofree char *title = metric_title(metric);
            g_autofree char *value = format_quantity(metric_value(metric), metric->unit);
            g_autofree char *ceiling = format_quantity(limit->ceiling, metric->unit);
            g_ptr_array_add(sentences,
                            g_strdup_printf("Over its limit on %s: %s, where %s is the most.",
                                            title, value, ceiling));
            is_over = true;
        }
    }
    return is_over;
}

void gate_apply_limits(BenchmarkChange *change)
{
    if (!change->head || !gate_check_limits(change->head, change->findings) ||
        change->verdict == VERDICT_FAILED)
        return;
    if (change->verdict != VERDICT_REGRESSED)
        change->ground = NULL;
    change->verdict = VERDICT_REGRESSED;
    change->is_over_limit = true;
    change->gates = change->head->gate;
    g_autofree char *earlier = change->headline;
    change->headline = g_strconcat("over its limit", earlier ? "; " : NULL, earlier, NULL);
}

bool gate_run_is_over_limit(const Run *run)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        if (benchmark->gate && gate_check_limits(benchmark, sentences))
            return true;
    }
    return false;
}
