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
    bool has_listed; // see looks.h
    uint8_t sought[7 << 10];
    uint8_t stages[512]; // see reuse.h
    uint64_t snapshot_bytes;
} Shared;

extern Shared *shared;

// Returns the new number. A process that is killed while busy stays in it.
static inline int32_t shared_add_busy(int32_t processes)
{
    return __atomic_add_fetch(&shared->busy, processes, __ATOMIC_RELAXED);
}

// On the bit that `key` picks in one of the sets above, of `size` bytes.
bool shared_has_bit(const uint8_t *set, size_t size, uint64_t key);
// Says whether it was set already.
bool shared_set_bit(uint8_t *set, size_t size, uint64_t key);

// Makes the file, unless a process before this one has. Returns 0 or a negated errno.
long shared_map(bool creates);
