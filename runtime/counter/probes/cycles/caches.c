#include "probes/cycles/caches.h"

#include "probes/cycles/ledger.h"
#include "probes/cycles/pages.h"
#include "probes/cycles/prices.h"

enum { IN_L2 = 0x40, IN_L3 = 0x20, LINES_PER_KIB = 1024 / LINE_BYTES };
enum { GRAINS = 1 << (32 - GRAIN_SHIFT), LINE_GRAINS = LINE_BYTES >> GRAIN_SHIFT };

// The lines that it holds, by their first grains, as a ring.
typedef struct {
    int32_t *lines;
    uint32_t oldest;
} Cache;

// The misses of L1, or of L2.
typedef struct {
    uint64_t latest_at;
    uint16_t count;
} Misses;

// With room for the neighbours of the first grain and the last.
static uint8_t padded_grains[GRAINS + 2 * LINE_BYTES];
static uint8_t *const grains = padded_grains + LINE_BYTES;
static Cache l1, l2, l3;
static Misses misses[2];

void caches_init(void)
{
    l1.lines = host_reserve(sizeof(uint32_t) * LINES_PER_KIB * L1_KIB, PAGE_BYTES);
    l2.lines = host_reserve(sizeof(uint32_t) * LINES_PER_KIB * L2_KIB, PAGE_BYTES);
    l3.lines = host_reserve(sizeof(uint32_t) * LINES_PER_KIB * L3_KIB, PAGE_BYTES);
}

const uint8_t *caches_grains(void)
{
    return grains;
}

static inline int32_t grain_of(uint64_t address)
{
    return (uint32_t)address >> GRAIN_SHIFT;
}

// The line lies around the grain, or beside a neighbour that is there already.
static inline void fill(Cache *cache, uint32_t kib, uint8_t bit, int32_t grain)
{
    static const uint8_t GRAINS_BEFORE[2][2] = {{1, LINE_GRAINS - 1}, {0, 0}};
    int32_t first = grain - GRAINS_BEFORE[!!(grains[grain - 1] & bit)][!!(grains[grain + 1] & bit)];
    uint32_t bits = bit * 0x01010101U;
    uint8_t *oldest = &grains[cache->lines[cache->oldest]];
    store_int32(oldest, load_int32(oldest) & ~bits);
    store_int32(&grains[first], load_int32(&grains[first]) | bits);
    cache->lines[cache->oldest++] = first;
    if (cache->oldest == kib * LINES_PER_KIB)
        cache->oldest = 0;
}

// Brings the grain as far as L2.
static inline Source fetch(int32_t grain)
{
    uint8_t held = grains[grain];
    if (held & IN_L2)
        return SOURCE_L2;
    fill(&l2, L2_KIB, IN_L2, grain);
    if (held & IN_L3)
        return SOURCE_L3;
    fill(&l3, L3_KIB, IN_L3, grain);
    return SOURCE_MEMORY;
}

// The host could not predict branches here, so it computes each price and then picks one.
static inline int64_t price_miss(AccessSite *access, Source source, bool streams)
{
    const MissPrice *price = &MISS_PRICES[source];
    size_t level = source != SOURCE_L2;
    Misses *recent = &misses[level];
    uint64_t now = ledger_now();
    uint32_t gap = MINIMUM(now - recent->latest_at, (uint64_t)TICKS(OVERLAP_WINDOW));
    // A loop that follows several chains at once has the others' misses between two of its own.
    uint16_t others = recent->count - access->last_miss[level];
    uint64_t unforeseen = (uint64_t)streams - 1;
    recent->count += !streams;
    recent->latest_at += (now - recent->latest_at) & unforeseen;
    access->last_miss[level] = recent->count;

    uint32_t ticks = TICKS(price->overlapped);
    if (access->is_chased && access->is_waited_for) {
        uint32_t overlaps = (gap < TICKS(OVERLAP_WINDOW)) & (others < MOST_OVERLAPPED_MISSES);
        ticks = (uint32_t)TICKS(price->chased) / (1 + others * overlaps);
    } else {
        ticks += access->is_waited_for * gap * (price->alone - price->overlapped) / OVERLAP_WINDOW;
    }
    return (ticks & unforeseen) | (TICKS(price->streamed) & ~unforeseen);
}

static inline void follow_stride(AccessSite *access, uint64_t address)
{
    int32_t stride = address - access->last_address;
    access->run = (stride == access->stride) * (access->run + (access->run < UINT8_MAX));
    access->stride = stride;
    access->last_address = address;
}

void model_on_access(uint32_t subject, uint64_t address)
{
    Site *site = &sites[subject];
    AccessSite *access = &site->access;
    int32_t grain = grain_of(address);
    // Prefetching a page that is not there does nothing.
    if (access->only_prefetches && !grains[grain] && !pages_has(address))
        return;
    follow_stride(access, address);
    uint32_t distance = access->stride < 0 ? -(uint32_t)access->stride : (uint32_t)access->stride;
    bool conflicts = access->run >= CONFLICT_RUN && distance && !(distance % CONFLICT_STRIDE_BYTES);
    uint8_t neighbours = grains[grain - LINE_GRAINS] | grains[grain - 1] | grains[grain + 1] |
                         grains[grain + LINE_GRAINS];
    bool streams =
        (neighbours >= IN_L1) | ((access->run > 1) & (distance <= LONGEST_PREFETCHED_STRIDE_BYTES));
    Source source = fetch(grain);
    if (!conflicts)
        fill(&l1, L1_KIB, IN_L1, grain);

    int64_t ticks = price_miss(access, source, streams & !conflicts);
    ledger_charge(site, RECORD_L1_MISSES, 1);
    ledger_charge(site, RECORD_MEMORY_TICKS, ticks + conflicts * TICKS(CONFLICT));
    if (source == SOURCE_MEMORY) {
        ledger_charge(site, RECORD_LAST_LEVEL_MISSES, 1);
        pages_touch(site, address);
    }
}

void caches_sweep(Site *site, uint64_t start, uint64_t size)
{
    int64_t counts[SOURCES] = {0}, total = 0, cycles = 0;
    for (uint64_t address = start; address < start + size; address += LINE_BYTES) {
        int32_t grain = grain_of(address);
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
    misses[0].latest_at = misses[1].latest_at = 0;
}
