// What all the processes of one run share: a file in the output directory, which each maps.
#pragma once

#include "core/host.h"

#define SHARED_NAME "shared"

typedef struct {
    uint64_t file_events; // see calendar.h
    uint32_t marks;       // see marks.h
} Shared;

extern Shared *shared;

// Makes the file, unless a process before this one has. Returns 0 or a negated errno.
long shared_map(bool creates);
