// Merges batches of events, each in order of time, into one.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t time_ns;
    uint32_t source;
    uint32_t code;
} Event;

typedef struct {
    const Event *next, *end;
} Batch;

// Uses up `batches`, whose array serves as the heap. `merged` has room for every event. Of two
// events at one time, the lower source comes first. Returns how many there were.
size_t events_merge(Batch *batches, size_t batch_count, Event *merged);
