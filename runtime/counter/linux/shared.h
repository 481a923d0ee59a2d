// What all the processes of one run share: a file in the output directory, which each maps.
#pragma once

#include "base/host.h"

#define SHARED_NAME "shared"

typedef struct {
    uint64_t file_events; // see calendar.h
    uint64_t slept_until; // the latest end of a sleep in any of them, on the monotonic clock
    uint32_t marks;       // see marks.h
    int32_t busy;         // processes that are not waiting; see pipes.h
    bool has_time_limits;
} Shared;

extern Shared *shared;

// Returns the new number. A process that is killed while busy stays in it.
static inline int32_t shared_add_busy(int32_t processes)
{
    return __atomic_add_fetch(&shared->busy, processes, __ATOMIC_RELAXED);
}

// Makes the file, unless a process before this one has. Returns 0 or a negated errno.
long shared_map(bool creates);
