// Learns mispredictions that come in a sequence that repeats, as when a benchmark is given the same
// input in each iteration. A miss is known only by its distance from the one before, so addresses
// play no part.
#pragma once

#include "base/host.h"

enum { REPEAT_BITS = 14, REPEAT_CONFIDENCES = 16 };

typedef struct {
    uint64_t latest; // eight distances, a byte apart
    // For a hash of those: the low bits of the next distance, above the confidence in it.
    uint16_t expected[1 << REPEAT_BITS];
} Repeats;

// Adds a miss, and returns whether it had been learnt.
static inline bool repeats_add(Repeats *repeats, uint32_t distance)
{
    enum { SURE = 8, LOST_BY_SURPRISE = 6 };
    uint16_t *expected =
        &repeats->expected[repeats->latest * 0x9e3779b97f4a7c15 >> (64 - REPEAT_BITS)];
    repeats->latest = (repeats->latest << 8) + distance;
    uint16_t found = distance * REPEAT_CONFIDENCES, confidence = *expected % REPEAT_CONFIDENCES;
    bool agrees = *expected - confidence == found;
    if (confidence < SURE) {
        *expected = found + agrees * (confidence + 1);
        return false;
    }
    *expected += agrees ? confidence < REPEAT_CONFIDENCES - 1 : -LOST_BY_SURPRISE;
    return agrees;
}
