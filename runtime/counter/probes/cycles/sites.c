#include "probes/cycles/sites.h"

#include <sys/mman.h>

#include "base/output.h"

enum {
    HUGE_BYTES = 2 << 20,
    MAX_CHECKS = 1 << 20,
    BUCKETS = 1 << 20,
    STUB_BYTES = 32 << 20,
    // These are added at any time, so the cache is flushed once half is taken.
    DETOUR_BYTES = 16 << 20,
    // More than one run takes of the above.
    RUN_MARGIN = 1 << 10,
    RUN_MARGIN_BYTES = 1 << 17,
};

Site *sites;
Check *checks;

static uint32_t buckets[BUCKETS];
static size_t site_count = 1, check_count = 1;
static _Alignas(HUGE_BYTES) uint8_t stubs[STUB_BYTES], detours[DETOUR_BYTES];
static uint8_t *cursors[] = {[AREA_STUBS] = stubs, [AREA_DETOURS] = detours};

// A short process would only lose by clearing a huge page.
static void *grows_densely(void *memory, size_t size)
{
    KERNEL(madvise, (char *)memory + MEBIBYTE, size - MEBIBYTE, MADV_HUGEPAGE);
    return memory;
}

void sites_init(void)
{
    size_t site_bytes = MAX_SITES * sizeof *sites, check_bytes = MAX_CHECKS * sizeof *checks;
    sites = grows_densely(host_reserve(site_bytes, PAGE_BYTES), site_bytes);
    checks = grows_densely(host_reserve(check_bytes, PAGE_BYTES), check_bytes);
    KERNEL(mprotect, stubs, sizeof stubs, PROT_READ | PROT_WRITE | PROT_EXEC);
    KERNEL(mprotect, detours, sizeof detours, PROT_READ | PROT_WRITE | PROT_EXEC);
    grows_densely(stubs, sizeof stubs);
    KERNEL(madvise, detours, sizeof detours, MADV_HUGEPAGE);
}

bool sites_have_room(void)
{
    return site_count + RUN_MARGIN < MAX_SITES && check_count + RUN_MARGIN < MAX_CHECKS &&
           cursors[AREA_STUBS] + RUN_MARGIN_BYTES < stubs + STUB_BYTES &&
           cursors[AREA_DETOURS] < detours + DETOUR_BYTES / 2;
}

void sites_forget(void)
{
    host_wipe(buckets, sizeof buckets);
    site_count = check_count = 1;
    cursors[AREA_STUBS] = stubs;
    cursors[AREA_DETOURS] = detours;
}

// Neighbouring code shares cache lines here.
static uint32_t *bucket_of(uint64_t address)
{
    return &buckets[((address >> 3) + (address >> 23) * 40503) % BUCKETS];
}

Site *site_find(uint64_t address, SiteKind kind)
{
    for (uint32_t number = *bucket_of(address); number; number = sites[number].next_in_bucket)
        if (sites[number].address == address && sites[number].kind == kind)
            return &sites[number];
    return NULL;
}

Site *site_make(const Block *block, uint64_t address, SiteKind kind)
{
    Site *site = site_find(address, kind);
    if (site && site->watch == block->watch)
        return site;
    uint32_t *bucket = bucket_of(address);
    sites[site_count] = (Site){address, *bucket, block->watch, kind, .branch = {0}};
    *bucket = site_count;
    return &sites[site_count++];
}

Check *site_add_check(Site *site, const Block *block, uint8_t *jump)
{
    checks[check_count] =
        (Check){site->branch.first_check, low_address(jump), low_address(cursors[AREA_STUBS]),
                low_address(emit_cursor), cache_block_index(block)};
    site->branch.first_check = check_count;
    return &checks[check_count++];
}

uint8_t *area_next(Area area)
{
    return cursors[area];
}

uint8_t *area_enter(Area area)
{
    if (cursors[AREA_DETOURS] + PAGE_BYTES > detours + DETOUR_BYTES)
        refuse("it has too many branches to model");
    uint8_t *cursor = emit_cursor;
    emit_cursor = cursors[area];
    return cursor;
}

void area_leave(Area area, uint8_t *cursor)
{
    cursors[area] = emit_cursor;
    emit_cursor = cursor;
}
