#include "trace/latency.h"

#include "trace/decoder.h"

#include <string.h>

// Each doubling of the duration has a row of this many counters, made when first needed.
enum { ROW_BITS = 6, ROW_SIZE = 1 << ROW_BITS, ROW_COUNT = 64 - ROW_BITS + 1 };

typedef struct {
    Latency latency;
    int64_t *rows[ROW_COUNT];
} Histogram;

static void add(Histogram *histogram, const Call *call)
{
    Latency *latency = &histogram->latency;
    latency->count++;
    if (call->ending != CALL_RETURNED) {
        latency->unreturned_count++;
        return;
    }
    uint64_t ns = call->duration_ns;
    latency->total_ns += ns;
    latency->longest_ns = MAX(latency->longest_ns, ns);
    unsigned row = ns < ROW_SIZE ? 0 : g_bit_storage(ns) - ROW_BITS;
    if (!histogram->rows[row])
        histogram->rows[row] = g_new0(int64_t, ROW_SIZE);
    histogram->rows[row][(row ? ns >> (row - 1) : ns) % ROW_SIZE]++;
}

static uint64_t percentile(const Histogram *histogram, int percent)
{
    const Latency *latency = &histogram->latency;
    int64_t returned = latency->count - latency->unreturned_count;
    int64_t rank = (returned * percent + 99) / 100;
    for (unsigned row = 0; rank < returned && row < ROW_COUNT; row++)
        for (unsigned column = 0; histogram->rows[row] && column < ROW_SIZE; column++) {
            if ((rank -= histogram->rows[row][column]) > 0)
                continue;
            uint64_t width = row ? UINT64_C(1) << (row - 1) : 1;
            return MIN((column + (row ? ROW_SIZE : 0)) * width + width / 2, latency->longest_ns);
        }
    return latency->longest_ns;
}

static int by_total(const void *left, const void *right)
{
    const Latency *a = left, *b = right;
    return a->total_ns != b->total_ns ? (a->total_ns < b->total_ns ? 1 : -1)
                                      : strcmp(a->name, b->name);
}

bool latencies_measure(const CallRecording *recording, GArray *latencies, GError **error)
{
    const GPtrArray *functions = recording->tracer->api->functions;
    g_autofree Histogram *histograms = g_new0(Histogram, functions->len);
    g_autoptr(Decoder) decoder = decoder_new(recording);
    for (const Call *call; (call = decoder_next(decoder));)
        add(&histograms[call->function_index], call);

    for (guint i = 0; i < functions->len; i++) {
        Latency latency = histograms[i].latency;
        if (!latency.count)
            continue;
        latency.name = ((ApiFunction *)functions->pdata[i])->name;
        latency.median_ns = percentile(&histograms[i], 50);
        latency.p90_ns = percentile(&histograms[i], 90);
        latency.p99_ns = percentile(&histograms[i], 99);
        g_array_append_val(latencies, latency);
        for (unsigned row = 0; row < ROW_COUNT; row++)
            g_free(histograms[i].rows[row]);
    }
    g_array_sort(latencies, by_total);
    return decoder_finish(decoder, error);
}
