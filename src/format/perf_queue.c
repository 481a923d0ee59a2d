#include "format/perf_queue.h"

#include "symbol/keyed_array.h"

// Old recordings mark no rounds.
enum { MAX_QUEUED_BYTES = 256 << 20 };

typedef struct {
    uint64_t time;
    PerfRecord record; // owns its body
} Entry;

struct PerfQueue {
    PerfConsumer *consume;
    void *context;
    GArray *entries;
    size_t bytes;
    uint64_t latest_time, settled_time;
};

static void entry_clear(void *data)
{
    g_free((void *)((Entry *)data)->record.body.at);
}

PerfQueue *perf_queue_new(PerfConsumer *consume, void *context)
{
    PerfQueue *queue = g_new(PerfQueue, 1);
    *queue = (PerfQueue){consume, context, g_array_new(false, false, sizeof(Entry))};
    g_array_set_clear_func(queue->entries, entry_clear);
    return queue;
}

void perf_queue_free(PerfQueue *queue)
{
    if (queue)
        g_array_unref(queue->entries);
    g_free(queue);
}

static void consume_first(PerfQueue *queue, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const PerfRecord *record = &g_array_index(queue->entries, Entry, i).record;
        queue->consume(record, queue->context);
        queue->bytes -= sizeof(Entry) + record->body.left;
    }
    if (count)
        g_array_remove_range(queue->entries, 0, count);
}

static void consume_up_to(PerfQueue *queue, uint64_t time)
{
    keyed_array_sort(queue->entries);
    consume_first(queue, keyed_array_count_up_to(queue->entries, time));
}

void perf_queue_add(PerfQueue *queue, const PerfRecord *record, uint64_t time)
{
    Entry entry = {time, *record};
    entry.record.body.at = g_memdup2(record->body.at, record->body.left);
    g_array_append_val(queue->entries, entry);
    queue->latest_time = MAX(queue->latest_time, time);
    queue->bytes += sizeof entry + record->body.left;
    if (queue->bytes > MAX_QUEUED_BYTES) {
        keyed_array_sort(queue->entries);
        consume_first(queue, queue->entries->len / 2);
    }
}

void perf_queue_end_round(PerfQueue *queue)
{
    consume_up_to(queue, queue->settled_time);
    queue->settled_time = queue->latest_time;
}

void perf_queue_flush(PerfQueue *queue)
{
    consume_up_to(queue, UINT64_MAX);
}
