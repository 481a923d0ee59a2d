#include "probes/cycles/pages.h"

#include <sys/mman.h>

#include "core/memory.h"
#include "probes/cycles/caches.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/prices.h"

enum { WORD_PAGES = 64, MAP_WORDS = GIBIBYTE / PAGE_BYTES / WORD_PAGES };

// For each gibibyte that has been touched, a bit for each page.
static uint64_t **maps;
static size_t present_count;

void pages_init(void)
{
    maps = host_reserve(LAYOUT_END / GIBIBYTE * sizeof *maps, PAGE_BYTES);
}

static uint64_t *word_of(uint64_t address)
{
    uint64_t *map = address < LAYOUT_END ? maps[address / GIBIBYTE] : NULL;
    return map ? &map[address / PAGE_BYTES / WORD_PAGES % MAP_WORDS] : NULL;
}

static uint64_t bit_of(uint64_t address)
{
    return UINT64_C(1) << address / PAGE_BYTES % WORD_PAGES;
}

bool pages_has(uint64_t address)
{
    const uint64_t *word = word_of(address);
    return word && *word & bit_of(address);
}

size_t pages_count(void)
{
    return present_count;
}

static void add(uint64_t address)
{
    if (!word_of(address))
        maps[address / GIBIBYTE] = host_reserve(MAP_WORDS * sizeof(uint64_t), PAGE_BYTES);
    present_count += !pages_has(address);
    *word_of(address) |= bit_of(address);
}

// Groups count from the start of the mapping, so that it does not matter where that is.
static bool came_with_another(const Region *region, uint64_t address)
{
    uint64_t size = FILE_PAGES_PER_FAULT * PAGE_BYTES;
    uint64_t start = address - (address - region->start) % size;
    bool has_any = false;
    for (uint64_t page = start; page < MINIMUM(start + size, region->end); page += PAGE_BYTES)
        has_any |= pages_has(page);
    return has_any;
}

void pages_touch(Site *site, uint64_t address)
{
    const Region *region = pages_has(address) ? NULL : memory_find(address);
    if (!region)
        return;
    bool is_cached = region->traits & REGION_FILE && !(region->protection & PROT_WRITE);
    bool faults = !is_cached || !came_with_another(region, address);
    add(address);
    if (faults)
        ledger_charge(site, RECORD_PAGE_FAULTS, 1);
    ledger_charge(site, RECORD_KERNEL_TICKS, TICKS(faults * PAGE_FAULT + is_cached * FILE_PAGE));
}

void pages_release(uint64_t start, uint64_t size, uint64_t destination)
{
    uint64_t end = MINIMUM(start + size, LAYOUT_END);
    for (uint64_t page = page_ceiling(start); page < end;) {
        uint64_t *word = word_of(page);
        uint64_t step = !word ? GIBIBYTE : !*word ? WORD_PAGES * PAGE_BYTES : PAGE_BYTES;
        if (word && *word & bit_of(page)) {
            *word &= ~bit_of(page);
            present_count--;
            caches_drop_page(page);
            if (destination)
                add(destination + page - start);
        }
        page = (page + step) & -step;
    }
}
