// The events of a recording, and the records that the kernel writes for them, whose layout depends
// on the event: see perf_event_open(2).
#pragma once

#include "base/cursor.h"

#include <linux/perf_event.h>

enum { PERF_HEADER_SIZE = sizeof(struct perf_event_header) };

typedef struct {
    uint32_t type;
    uint16_t misc;
    Cursor body;
} PerfRecord;

// Takes the next record. False, leaving `data` as it was, if no whole one is there.
bool perf_record_next(Cursor *data, PerfRecord *record);

typedef struct {
    struct perf_event_attr attributes;
    uint32_t index;
    char *name; // or NULL
} PerfEvent;

// Its own name, or else the one that perf would give it.
char *perf_event_name(const PerfEvent *event);
// Whether its periods are nanoseconds.
bool perf_event_is_clock(const PerfEvent *event);

typedef struct {
    GPtrArray *all;
    GHashTable *by_id;
} PerfEvents;

PerfEvents *perf_events_new(void);
void perf_events_free(PerfEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfEvents, perf_events_free)

// `attributes` may be shorter or longer than this kernel's. `ids` is a list of 64-bit numbers.
void perf_events_add(PerfEvents *events, Cursor attributes, Cursor ids);
PerfEvent *perf_events_find(const PerfEvents *events, uint64_t id);

// When the record was written; 0 if it does not say, or if other records do not.
uint64_t perf_events_time_of(const PerfEvents *events, const PerfRecord *record);

typedef struct {
    const PerfEvent *event;
    uint64_t address, time, period;
    uint32_t pid;
    Cursor counters; // as PERF_SAMPLE_READ gives them, from the first value on
    size_t counter_count;
    Cursor call_chain;        // 64-bit addresses and context marks, innermost first
    const uint8_t *registers; // one for each bit of sample_regs_user; NULL unless 64-bit
    Cursor stack;
} PerfSample;

// False if the record is too short for its event, or names none.
bool perf_events_parse_sample(const PerfEvents *events, const PerfRecord *record,
                              PerfSample *sample);
// Takes the next of a sample's counters.
void perf_sample_next_counter(PerfSample *sample, uint64_t *id, uint64_t *value);
