// What a branch costs when its predictor was wrong.
//
// Real predictors see much further back than these, and so know when a loop of a fixed length ends.
// In their place, a miss is free if it keeps coming at the same distance from the one before, or
// if it is part of a sequence that repeats.
#pragma once

#include "probes/cycles/caches.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/prices.h"
#include "probes/cycles/repeats.h"

// Misses in the order in which they came.
typedef struct {
    Foresight *latest; // of the branch that missed last; at the start, `first`
    uint32_t latest_at;
    Foresight first;
    Repeats repeats;
} MissChain;

// Adds what followed a branch's miss, and returns whether that had been learnt.
static inline bool miss_keeps_distance(Foresight *previous, uint32_t site, uint32_t distance)
{
    enum { SURE = 6, SUREST = 15 };
    uint32_t confidence = previous->confidence;
    bool repeats = (previous->follower == site) & (previous->distance == distance);
    if (confidence < SURE - 1) {
        *previous = (Foresight){distance, site, repeats * (confidence + 1)};
        return false;
    }
    if (repeats)
        previous->confidence += confidence < SUREST;
    else if (confidence >= SURE)
        previous->confidence -= SURE;
    else
        *previous = (Foresight){distance, site};
    return repeats;
}

// Adds a miss of the site, which has that foresight. `now` and `shortest` are in the chain's unit.
static inline bool miss_was_foreseen(MissChain *chain, Foresight *own, uint32_t site, uint32_t now,
                                     uint32_t shortest)
{
    uint32_t distance = now - chain->latest_at;
    bool is_repeated = repeats_add(&chain->repeats, distance);
    bool keeps_distance = miss_keeps_distance(chain->latest, site, distance);
    chain->latest = own;
    chain->latest_at = now;
    return is_repeated || (keeps_distance && distance >= shortest);
}

static inline void miss_charge(Site *site, int64_t cycles)
{
    ledger_charge_miss(site, RECORD_BRANCH_MISSES, RECORD_BRANCH_TICKS, TICKS(cycles));
    caches_end_overlap();
}

// For the branches whose misses are seen at once, and not in the log of outcomes.h.
void misses_add(Site *site, int64_t cycles);
void misses_forget(void);
