// Puts records in order of time. Each processor has a buffer of its own, so a sample can be read
// before the mapping that explains it.
#pragma once

#include "format/perf_event.h"

typedef struct PerfQueue PerfQueue;
typedef void PerfConsumer(const PerfRecord *record, void *context);

PerfQueue *perf_queue_new(PerfConsumer *consume, void *context);
void perf_queue_free(PerfQueue *queue);

// Copies the record. Those of equal time keep their order.
void perf_queue_add(PerfQueue *queue, const PerfRecord *record, uint64_t time);
// Says that every buffer has been read once more, which settles all up to the round before.
void perf_queue_end_round(PerfQueue *queue);
void perf_queue_flush(PerfQueue *queue);
