// Finds that mispredictions come in a sequence that repeats, as when a benchmark is given the same
// input in each iteration. A real predictor learns such a sequence, unless it is too long.
//
// A miss is known only by its distance from the one before, so addresses play no part.
#pragma once

#include "base/host.h"

enum { REPEAT_BITS = 12, LONGEST_REPEAT = 1 << REPEAT_BITS };

typedef struct {
    uint64_t latest_distances; // eight of them, mixed
    uint32_t latest_at, count;
    uint32_t period, agreements; // how many misses in a row were like those a period before
    uint16_t distances[LONGEST_REPEAT];
    uint16_t last_seen[LONGEST_REPEAT]; // the count, for a hash of the latest distances
} Repeats;

// Adds a miss, and returns whether it would have been learnt.
static inline bool repeats_add(Repeats *repeats, uint32_t now)
{
    enum { CONVINCING_AGREEMENTS = 24, SCATTER = 2531 };
    uint16_t distance = now - repeats->latest_at;
    uint32_t count = ++repeats->count, period = repeats->period;
    repeats->latest_at = now;
    repeats->latest_distances = (repeats->latest_distances << 8) + distance;
    uint16_t *last_seen =
        &repeats->last_seen[repeats->latest_distances * 0x9e3779b97f4a7c15 >> (64 - REPEAT_BITS)];

    // A mask, since the host could not predict a branch on it.
    uint32_t agrees = -(repeats->distances[(count - period) % LONGEST_REPEAT] == distance);
    repeats->agreements = (repeats->agreements + 1) & agrees;
    repeats->period = (period & agrees) | ((count - *last_seen) & ~agrees);
    repeats->distances[count % LONGEST_REPEAT] = distance;
    *last_seen = count;

    // The longer the sequence, the less of it is learnt, so that no small change makes a large one.
    return repeats->agreements >= CONVINCING_AGREEMENTS &&
           count * SCATTER % LONGEST_REPEAT >= (uint16_t)period;
}
