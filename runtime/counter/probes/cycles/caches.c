#include "probes/cycles/caches.h"

#include "probes/cycles/ledger.h"
#include "probes/cycles/pages.h"
#include "probes/cycles/prices.h"

enum { LINE_IN_L2 = 0x40, LINE_IN_L3 = 0x20, LINES_PER_KIB = 1024 / LINE_BYTES };
enum { LINES = 1 << (32 - LINE_SHIFT) };

// The lines that it holds, as a ring.
typedef struct {
    uint32_t *lines;
    uint32_t oldest;
} Cache;

// The misses of L1, or of L2.
typedef struct {
    uint64_t latest_at;
    uint16_t count;
} Misses;

// With room for the neighbours of the first line and the last.
static uint8_t padded_lines[LINE_BYTES + LINES + 1];
static uint8_t *const lines = padded_lines + LINE_BYTES;
static Cache l1, l2, l3;
static Misses misses[2];

void caches_init(void)
{
    l1.lines = host_reserve(sizeof(uint32_t) * LINES_PER_KIB * L1_KIB, PAGE_BYTES);
    l2.lines = host_reserve(sizeof(uint32_t) * LINES_PER_KIB * L2_KIB, PAGE_BYTES);
    l3.lines = host_reserve(sizeof(uint32_t) * LINES_PER_KIB * L3_KIB, PAGE_BYTES);
}

const uint8_t *caches_lines(void)
{
    return lines;
}

static inline uint32_t line_of(uint64_t address)
{
    return (uint32_t)address >> LINE_SHIFT;
}

static inline void fill(Cache *cache, uint32_t kib, uint8_t bit, uint32_t line)
{
    lines[cache->lines[cache->oldest]] &= ~bit;
    lines[line] |= bit;
    cache->lines[cache->oldest++] = line;
    if (cache->oldest == kib * LINES_PER_KIB)
        cache->oldest = 0;
}

// Brings the line as far as L2.
static inline Source fetch(uint32_t line)
{
    uint8_t held = lines[line];
    if (held & LINE_IN_L2)
        return SOURCE_L2;
    fill(&l2, L2_KIB, LINE_IN_L2, line);
    if (held & LINE_IN_L3)
        return SOURCE_L3;
    fill(&l3, L3_KIB, LINE_IN_L3, line);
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
    uint32_t line = line_of(address);
    // Prefetching a page that is not there does nothing.
    if (access->only_prefetches && !lines[line] && !pages_has(address))
        return;
    follow_stride(access, address);
    uint32_t distance = access->stride < 0 ? -(uint32_t)access->stride : (uint32_t)access->stride;
    bool conflicts = access->run >= CONFLICT_RUN && distance && !(distance % CONFLICT_STRIDE_BYTES);
    bool streams = ((lines[(int64_t)line - 1] | lines[line + 1]) >= LINE_IN_L1) |
                   ((access->run > 1) & (distance <= LONGEST_PREFETCHED_STRIDE_BYTES));
    Source source = fetch(line);
    if (!conflicts)
        fill(&l1, L1_KIB, LINE_IN_L1, line);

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
    for (uint64_t address = start & -LINE_BYTES; size && address < start + size;
         address += LINE_BYTES) {
        uint32_t line = line_of(address);
        if (lines[line] & LINE_IN_L1)
            continue;
        Source source = fetch(line);
        fill(&l1, L1_KIB, LINE_IN_L1, line);
        counts[source]++;
        if (source == SOURCE_MEMORY && (address <= start || address % PAGE_BYTES == 0))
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
    __builtin_memset(&lines[line_of(address)], 0, PAGE_BYTES / LINE_BYTES);
}

void caches_end_overlap(void)
{
    misses[0].latest_at = misses[1].latest_at = 0;
}
