#include "probes/cycles/misses.h"

#include "probes/cycles/caches.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/prices.h"

// Random misses often repeat a distance a few times, most of all a short one.
enum { SURE = 6, SUREST = 15, SHORTEST_DISTANCE_TICKS = TICKS(12) };

static uint32_t latest;
static uint64_t latest_at;

static inline bool was_foreseen(uint32_t follower)
{
    BranchSite *previous = &sites[latest].branch;
    uint64_t now = ledger_now();
    uint32_t distance = now - latest_at;
    latest = follower;
    latest_at = now;
    if (previous->follower == follower && previous->distance_ticks == distance) {
        previous->confidence += previous->confidence < SUREST;
        return previous->confidence >= SURE && distance >= SHORTEST_DISTANCE_TICKS;
    }
    if (previous->confidence >= SURE) {
        previous->confidence -= SURE;
    } else {
        previous->follower = follower;
        previous->distance_ticks = distance;
        previous->confidence = 0;
    }
    return false;
}

bool misses_add(Site *site)
{
    if (was_foreseen(site_number(site)))
        return false;
    ledger_charge(site, RECORD_BRANCH_MISSES, 1);
    ledger_charge(site, RECORD_BRANCH_TICKS, TICKS(MISPREDICTION));
    caches_end_overlap();
    return true;
}

void misses_forget(void)
{
    latest = 0;
}
