#include "probes/cycles/caches.h"

#include "probes/cycles/ledger.h"
#include "probes/cycles/outcomes.h"
#include "probes/cycles/pages.h"
#include "probes/cycles/prices.h"

enum { IN_L2 = 0x40, IN_L3 = 0x20, LINES_PER_KIB = 1024 / LINE_BYTES };
enum { GRAINS = 1 << (32 - GRAIN_SHIFT), LINE_GRAINS = LINE_BYTES >> GRAIN_SHIFT };
enum { NEARBY_GRAINS = NEARBY_BYTES >> GRAIN_SHIFT, EVICTIONS_AHEAD = 4 };

// The lines that it holds, by their first grains, as a ring.
typedef struct {
    int32_t *lines;
    uint32_t oldest;
} Cache;

// With room for the neighbours of the first grain and the last.
static uint8_t padded_grains[GRAINS + 2 * LINE_BYTES];
static uint8_t *const grains = padded_grains + LINE_BYTES;
_Static_assert((int)NEARBY_GRAINS <= LINE_BYTES, "the padding has room for all neighbours");
static Cache l1, l2, l3;
// Of the misses that were not streamed: how many L2 has served, and how many it has not.
static uint16_t near_misses, far_misses;
static uint64_t latest_far_miss_at;
// What a chased line from L2 costs beyond a streamed one, by the number of chains that share it.
static uint16_t chased_shares[MOST_OVERLAPPED_MISSES + 1];

static int32_t *reserve_lines(size_t kib)
{
    return host_reserve((kib * LINES_PER_KIB + EVICTIONS_AHEAD) * sizeof(int32_t), PAGE_BYTES);
}

void caches_init(void)
{
    l1.lines = reserve_lines(L1_KIB);
    l2.lines = reserve_lines(L2_KIB);
    l3.lines = reserve_lines(L3_KIB);
    for (size_t chains = 1; chains < COUNT_OF(chased_shares); chains++)
        chased_shares[chains] = TICKS(L2_CHASED - L2_STREAMED) / chains;
}

const uint8_t *caches_grains(void)
{
    return grains;
}

static inline int64_t grain_of(uint64_t address)
{
    return (uint32_t)address >> GRAIN_SHIFT;
}

// The line lies around the grain, or beside a neighbour that is there already.
static inline void fill(Cache *cache, uint32_t kib, uint8_t bit, int64_t grain)
{
    static const uint8_t GRAINS_BEFORE[2][2] = {{1, LINE_GRAINS - 1}, {0, 0}};
    const uint8_t *own = &grains[grain];
    int64_t first = grain - GRAINS_BEFORE[!!(own[-1] & bit)][!!(own[1] & bit)];
    uint32_t bits = bit * 0x01010101U;
    uint8_t *oldest = &grains[cache->lines[cache->oldest]];
    store_int32(oldest, load_int32(oldest) & ~bits);
    store_int32(&grains[first], load_int32(&grains[first]) | bits);
    cache->lines[cache->oldest++] = first;
    if (cache->oldest == kib * LINES_PER_KIB)
        cache->oldest = 0;
}

// The large caches' oldest lines have left the host's caches too.
static inline void prepare_eviction(const Cache *cache)
{
    __builtin_prefetch(&grains[cache->lines[cache->oldest + EVICTIONS_AHEAD]]);
}

// Brings the grain as far as L2.
static inline Source fetch(int64_t grain)
{
    uint8_t held = grains[grain];
    if (held & IN_L2)
        return SOURCE_L2;
    prepare_eviction(&l2);
    fill(&l2, L2_KIB, IN_L2, grain);
    if (held & IN_L3)
        return SOURCE_L3;
    prepare_eviction(&l3);
    fill(&l3, L3_KIB, IN_L3, grain);
    return SOURCE_MEMORY;
}

// A loop that follows several chains at once has the others' misses between two of its own.
static inline uint32_t chains_at_once(uint16_t *last_miss, uint16_t *count, bool streams)
{
    uint16_t others = *count - *last_miss;
    *last_miss = *count += !streams;
    return 1 + others * (others < MOST_OVERLAPPED_MISSES);
}

// Its page is then in the TLB, and prefetchers have been at work around it.
static bool is_nearby(int64_t grain)
{
    uint32_t held = 0;
    for (int64_t near = grain - NEARBY_GRAINS; near < grain + NEARBY_GRAINS; near += sizeof held)
        held |= load_int32(&grains[near]);
    return held & IN_L1 * 0x01010101U;
}

static uint32_t price_far_miss(AccessSite *access, const MissPrice *price, bool streams,
                               bool is_near)
{
    uint32_t chains = chains_at_once(&access->last_far_miss, &far_misses, streams);
    if (streams)
        return TICKS(price->streamed);
    if (is_near)
        return TICKS(price->overlapped);
    uint64_t now = ledger_now();
    outcomes_catch_up();
    uint32_t gap = MINIMUM(now - latest_far_miss_at, OVERLAP_INSTRUCTIONS);
    latest_far_miss_at = now;
    if (access->is_chased)
        return (uint32_t)TICKS(price->chased) / (gap < OVERLAP_INSTRUCTIONS ? chains : 1);
    return TICKS(price->overlapped) + access->is_waited_for * gap *
                                          TICKS(price->alone - price->overlapped) /
                                          OVERLAP_INSTRUCTIONS;
}

static inline bool keeps_stride(const AccessSite *access)
{
    return (access->run > 1) & ((uint32_t)access->stride + LONGEST_PREFETCHED_STRIDE_BYTES <=
                                2 * LONGEST_PREFETCHED_STRIDE_BYTES);
}

static inline bool is_streamed(const AccessSite *access, const uint8_t *grain)
{
    return ((grain[-LINE_GRAINS] | grain[-1] | grain[1] | grain[LINE_GRAINS]) >= IN_L1) |
           keeps_stride(access);
}

static inline bool conflicts(const AccessSite *access)
{
    return !(access->stride % CONFLICT_STRIDE_BYTES) && access->run >= CONFLICT_RUN &&
           access->stride;
}

static __attribute__((noinline)) void miss_rarely(Site *site, uint64_t address)
{
    AccessSite *access = &site->access;
    int64_t grain = grain_of(address);
    // Prefetching a page that is not there does nothing.
    if (access->only_prefetches && !grains[grain] && !pages_has(address))
        return;
    bool streams = !conflicts(access) && is_streamed(access, &grains[grain]);
    bool is_near = !streams && is_nearby(grain);
    Source source = fetch(grain);
    if (!conflicts(access))
        fill(&l1, L1_KIB, IN_L1, grain);
    int64_t ticks = source == SOURCE_L2
                        ? TICKS(access->is_chased ? L2_CHASED : L2_OTHERWISE)
                        : price_far_miss(access, &MISS_PRICES[source], streams, is_near);
    ledger_charge_miss(site, RECORD_L1_MISSES, RECORD_MEMORY_TICKS,
                       ticks + conflicts(access) * TICKS(CONFLICT));
    if (source == SOURCE_MEMORY) {
        ledger_charge(site, RECORD_LAST_LEVEL_MISSES, 1);
        pages_touch(site, address);
    }
}

// The host could not predict branches here, so it computes each price and then picks one.
static inline uint32_t price_near_miss(AccessSite *access, const uint8_t *grain)
{
    if (!access->is_chased) {
        bool streams = keeps_stride(access);
        near_misses += !streams;
        return TICKS(L2_OTHERWISE) - streams * TICKS(L2_OTHERWISE - L2_STREAMED);
    }
    bool streams = is_streamed(access, grain);
    uint32_t chains = chains_at_once(&access->last_near_miss, &near_misses, streams);
    return TICKS(L2_STREAMED) + !streams * chased_shares[chains];
}

void model_on_access(uint32_t subject, uint64_t address)
{
    Site *site = &sites[subject];
    AccessSite *access = &site->access;
    int64_t grain = grain_of(address);
    int32_t stride = (uint32_t)address - access->last_address;
    access->run = (stride == access->stride) * (access->run + (access->run < UINT8_MAX));
    access->stride = stride;
    access->last_address = address;
    if (!(grains[grain] & IN_L2) || conflicts(access)) {
        miss_rarely(site, address);
        return;
    }
    uint32_t ticks = price_near_miss(access, &grains[grain]);
    fill(&l1, L1_KIB, IN_L1, grain);
    ledger_charge_miss(site, RECORD_L1_MISSES, RECORD_MEMORY_TICKS, ticks);
}

void caches_sweep(Site *site, uint64_t start, uint64_t size)
{
    int64_t counts[SOURCES] = {0}, total = 0, cycles = 0;
    for (uint64_t address = start; address < start + size; address += LINE_BYTES) {
        int64_t grain = grain_of(address);
        if (grains[grain] & IN_L1)
            continue;
        Source source = fetch(grain);
        fill(&l1, L1_KIB, IN_L1, grain);
        counts[source]++;
        if (source == SOURCE_MEMORY)
            pages_touch(site, address);
    }
    for (size_t source = 0; source < SOURCES; source++) {
        total += counts[source];
        cycles += counts[source] * MISS_PRICES[source].streamed;
    }
    if (!total)
        return;
    ledger_charge(site, RECORD_L1_MISSES, total);
    ledger_charge(site, RECORD_MEMORY_TICKS, TICKS(cycles));
    if (counts[SOURCE_MEMORY])
        ledger_charge(site, RECORD_LAST_LEVEL_MISSES, counts[SOURCE_MEMORY]);
}

void caches_drop_page(uint64_t address)
{
    __builtin_memset(&grains[grain_of(address)], 0, PAGE_BYTES >> GRAIN_SHIFT);
}

void caches_end_overlap(void)
{
    latest_far_miss_at = 0;
}
