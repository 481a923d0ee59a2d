// How this process was asked to count; record.h describes the options.
#pragma once

#include "base/host.h"
#include "record.h"

#define SECOND_NS UINT64_C(1000000000)

// The wall clock; see calendar.h.
typedef struct {
    uint64_t start_ns;
    uint64_t offset_ns; // from the monotonic clock
    uint64_t latest_ns; // to have been read
    uint64_t events_seen;
    bool is_imaginary; // --date lies in the future, so no file could agree with it
} CalendarState;

// What the engine in a program started by exec takes over from the engine that started it.
typedef struct {
    uint64_t clock_ns;
    uint64_t stream; // of random bytes
    uint64_t signal_mask;
    CalendarState calendar;
    uint64_t region_epoch;
    RecordId region_owner;
    int32_t directory, secret; // descriptors
    bool instrumenting;
    bool collecting;
} Inheritance;

#define OPTION_INHERIT "--inherit"

typedef struct {
    const char *output;
    const char *cpu;
    const char *secret;
    uint32_t random_world, layout_world;
    uint32_t clock_rate; // the guest's nanoseconds for each instruction, and for each real one
    bool sets_mark;
    bool profile;
    bool more_stacks; // a runtime that names its code fills the usual tree as it starts
    bool cycles;
    bool late;
    bool callgrind_rep;
    bool inherited;
    Inheritance start;
    char **words; // the options as given, in pairs where they have a value, less OPTION_INHERIT
    size_t word_count;
} Options;

extern Options options;

// Returns the words after "--", or exits.
char **options_read(char **words);
