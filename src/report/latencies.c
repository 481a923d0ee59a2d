#include "report/latencies.h"

#include "base/units.h"
#include "report/table.h"
#include "trace/latency.h"

void latencies_append(const GArray *latencies, const Style *style, GString *out)
{
    g_autoptr(Table) table = table_new(
        (const char *[]){"function", ">calls", ">total", ">p50", ">p90", ">p99", ">max", "", NULL});
    for (guint i = 0; i < latencies->len; i++) {
        const Latency *latency = &g_array_index(latencies, Latency, i);
        table_add(table, TONE_PLAIN, latency->name);
        table_add_take(table, TONE_PLAIN, format_count(latency->count));
        uint64_t times_ns[] = {latency->total_ns, latency->median_ns, latency->p90_ns,
                               latency->p99_ns, latency->longest_ns};
        for (size_t j = 0; j < G_N_ELEMENTS(times_ns); j++)
            table_add_take(table, TONE_PLAIN,
                           latency->count > latency->unreturned_count
                               ? format_quantity(times_ns[j], "ns")
                               : g_strdup("-"));
        g_autofree char *unreturned = format_count(latency->unreturned_count);
        table_add_take(table, TONE_BAD,
                       latency->unreturned_count ? g_strconcat(unreturned, " did not return", NULL)
                                                 : g_strdup(""));
    }
    if (latencies->len)
        table_append(table, style, "", out);
}
