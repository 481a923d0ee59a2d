#include "compare/change.h"

BenchmarkChange *change_new(const Benchmark *base, const Benchmark *head)
{
    const Benchmark *either = head ?: base;
    BenchmarkChange *change = g_new0(BenchmarkChange, 1);
    *change = (BenchmarkChange){either->name,
                                base,
                                head,
                                g_array_new(false, false, sizeof(MetricChange)),
                                .gates = either->gate,
                                .functions = g_ptr_array_new(),
                                .system_calls = g_array_new(false, false, sizeof(SystemCall)),
                                .findings = g_ptr_array_new_with_free_func(g_free)};
    return change;
}

void change_free(BenchmarkChange *change)
{
    if (!change)
        return;
    g_array_unref(change->metrics);
    g_free(change->headline);
    g_free(change->accepted);
    g_ptr_array_unref(change->functions);
    g_clear_pointer(&change->modelled, g_ptr_array_unref);
    g_array_unref(change->system_calls);
    g_ptr_array_unref(change->findings);
    g_free(change);
}

MetricChange *change_metric_at(const BenchmarkChange *change, size_t index)
{
    return &g_array_index(change->metrics, MetricChange, index);
}

MetricChange *change_metric(const BenchmarkChange *change, const char *name)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        if (g_str_equal(change_metric_at(change, i)->head->name, name))
            return change_metric_at(change, i);
    }
    return NULL;
}

const Profile *change_profile(const Benchmark *side, Mode mode, bool of_service)
{
    return (of_service ? side->service_profiles : side->profiles)[mode];
}

void change_say(BenchmarkChange *change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(change->findings, sentence);
}
