#include "probes/cycles/misses.h"

#include "probes/cycles/caches.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/prices.h"

enum { SURE = 2, SUREST = 3 };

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
        return previous->confidence >= SURE;
    }
    if (previous->confidence == SUREST) {
        previous->confidence = SURE - 1;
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
