#include "schedule/observation.h"

Observation *observation_new(void)
{
    Observation *observation = g_new0(Observation, 1);
    observation->readings = g_array_new(false, false, sizeof(Reading));
    observation->notes = g_ptr_array_new_with_free_func(g_free);
    return observation;
}

void observation_free(Observation *observation)
{
    if (!observation)
        return;
    g_array_unref(observation->readings);
    g_free(observation->conditions);
    g_clear_pointer(&observation->calls, g_ptr_array_unref);
    g_clear_pointer(&observation->values, g_ptr_array_unref);
    profile_free(observation->profile);
    profile_free(observation->service_profile);
    g_ptr_array_unref(observation->notes);
    g_free(observation);
}

void observation_add(Observation *observation, const char *metric, double value,
                     const char *unsteady_because)
{
    Reading reading = {g_intern_string(metric), value, unsteady_because};
    g_array_append_val(observation->readings, reading);
}

void observation_note(Observation *observation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(observation->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void observation_add_service(Observation *observation, Observation *service)
{
    for (size_t i = 0; i < service->readings->len; i++) {
        const Reading *reading = &g_array_index(service->readings, Reading, i);
        g_autofree char *metric = g_strconcat("service.", reading->metric, NULL);
        observation_add(observation, metric, reading->value, "the timing of its requests");
    }
    observation->timing.service_cpu_ns = service->timing.cpu_ns;
    observation->timing.service_peak_rss_bytes = service->timing.peak_rss_bytes;
    observation->service_profile = g_steal_pointer(&service->profile);
    observation->lacks_names |= service->lacks_names;
    observation->samples = MAX(observation->samples, service->samples);
    for (size_t i = 0; i < service->notes->len; i++)
        observation_note(observation, "%s", (const char *)service->notes->pdata[i]);
}
