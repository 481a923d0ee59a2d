#include "probes/cycles/sites.h"

#include <sys/mman.h>

#include "base/output.h"

enum {
    MAX_SITES = 1 << 20,
    MAX_CHECKS = 1 << 20,
    BUCKETS = 1 << 17,
    STUB_BYTES = 40 << 20,
    // More than one run takes of the above.
    RUN_MARGIN = 1 << 10,
    // Loops that turn out to wait get a further stub, at any time.
    STUB_MARGIN_BYTES = 4 << 20,
};

Site *sites;
Check *checks;

static uint32_t buckets[BUCKETS];
static size_t site_count = 1, check_count = 1;
static _Alignas(PAGE_BYTES) uint8_t stubs[STUB_BYTES];
static uint8_t *stub_cursor = stubs, *way_back;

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
    grows_densely(stubs, sizeof stubs);
}

bool sites_have_room(void)
{
    return site_count + RUN_MARGIN < MAX_SITES && check_count + RUN_MARGIN < MAX_CHECKS &&
           stub_cursor + STUB_MARGIN_BYTES < stubs + STUB_BYTES;
}

void sites_forget(void)
{
    memset(buckets, 0, sizeof buckets);
    site_count = check_count = 1;
    stub_cursor = stubs;
}

// Neighbouring code shares cache lines here.
static uint32_t *bucket_of(uint64_t address)
{
    return &buckets[((address >> 3) + (address >> 12) * 40503) % BUCKETS];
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

void site_add_check(Site *site, const Block *block, Check check)
{
    check.next = site->branch.first_check;
    check.start = low_address(emit_cursor);
    check.stub = low_address(stub_cursor);
    check.block = cache_block_index(block);
    site->branch.first_check = check_count;
    checks[check_count++] = check;
    emit_jump(ALWAYS, stub_cursor);
    emit_cursor = code_at(check.start) + check.size;
}

uint8_t *stub_next(void)
{
    return stub_cursor;
}

void stub_begin(void)
{
    if (stub_cursor + PAGE_BYTES > stubs + STUB_BYTES)
        refuse("it has too many loops to model");
    way_back = emit_cursor;
    emit_cursor = stub_cursor;
}

void stub_end(void)
{
    emit_jump(ALWAYS, way_back);
    stub_cursor = emit_cursor;
    emit_cursor = way_back;
}
