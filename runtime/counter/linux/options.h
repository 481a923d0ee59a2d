// How this process was asked to count; main.c sets it once.
#pragma once

#include "core/host.h"
#include "record.h"

// What the engine in a program started by exec takes over from the engine that started it.
typedef struct {
    uint64_t clock_ns;
    uint64_t seed;
    uint64_t signal_mask;
    int64_t date;
    uint64_t region_epoch;
    RecordId region_owner;
    bool instrumenting;
    bool collecting;
} Inheritance;

#define OPTION_INHERIT "--inherit"

typedef struct {
    const char *output;
    const char *cpu;
    bool profile;
    bool callgrind_rep;
    bool inherited;
    Inheritance start;
    char **words; // the options as given, in pairs where they have a value, less OPTION_INHERIT
    size_t word_count;
} Options;

extern Options options;
