#include "core/memory.h"

#include <sys/mman.h>

#include "arch/arch.h"
#include "base/output.h"
#include "base/world.h"
#include "core/cache.h"
#include "core/watch.h"

enum { MAX_REGIONS = 1 << 18, MAX_ROWS = 1 << 10, TOLERATED_FLUSHES = 3 };

// In order, with like neighbours merged.
static Region regions[MAX_REGIONS];
static size_t region_count;

// The latest search from LAYOUT_MAPPINGS for each power of two: no gap of `size` starts below
// `address`. That spares the next search the regions which it has passed.
typedef struct {
    uint64_t size, address;
} Search;
static Search searches[64];

// The latest files' regions whose change has flushed the cache.
typedef struct {
    uint64_t start, end;
} Range;
static Range unloaded[64];
static size_t flush_count;

// The upper halves of all addresses that have been executable.
static uint32_t code_rows[MAX_ROWS];
static size_t row_count;

// The first region that ends after `address`.
static size_t index_of(uint64_t address)
{
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Region *memory_find(uint64_t address)
{
    static size_t latest;
    if (latest >= region_count || address < regions[latest].start || address >= regions[latest].end)
        latest = index_of(address);
    return latest < region_count && regions[latest].start <= address ? &regions[latest] : NULL;
}

bool memory_is_free(uint64_t start, uint64_t end)
{
    size_t index = index_of(start);
    return index == region_count || regions[index].start >= end;
}

static uint64_t first_gap(uint64_t size, uint64_t address)
{
    for (size_t i = index_of(address); i < region_count && regions[i].start < address + size; i++)
        address = regions[i].end;
    return address;
}

uint64_t memory_find_near_gap(uint64_t size)
{
    uint64_t address = first_gap(
        size, LAYOUT_LIBRARIES + world_offset(WORLD_LIBRARIES, 64 * MEBIBYTE, PAGE_BYTES));
    return address + size <= LAYOUT_ENGINE ? address : 0;
}

uint64_t memory_find_far_gap(uint64_t size)
{
    uint64_t address = LAYOUT_MAPPINGS + world_offset(WORLD_MAPPINGS, 256 * MEBIBYTE, PAGE_BYTES);
    for (size_t i = 0; i < COUNT_OF(searches); i++)
        if (searches[i].size <= size)
            address = MAXIMUM(address, searches[i].address);
    address = first_gap(size, address);
    searches[__builtin_clzl(size | 1)] = (Search){size, address};
    return address + size <= LAYOUT_MAPPINGS_END ? address : 0;
}

static void replace(size_t index, size_t removed, size_t added)
{
    if (region_count + added > MAX_REGIONS)
        refuse("it has too many mappings");
    memmove(&regions[index + added], &regions[index + removed],
            (region_count - index - removed) * sizeof *regions);
    region_count += added - removed;
}

// Returns the index of the first region at or after `address`.
static size_t split_at(uint64_t address)
{
    size_t index = index_of(address);
    if (index == region_count || regions[index].start >= address)
        return index;
    replace(index, 0, 1);
    regions[index].end = regions[index + 1].start = address;
    return index + 1;
}

static void merge_around(size_t first, size_t end)
{
    for (size_t i = MINIMUM(end, region_count - 1); i > 0 && i >= first; i--) {
        Region *low = &regions[i - 1], *high = &regions[i];
        if (low->end != high->start || low->protection != high->protection ||
            (low->traits ^ high->traits) & ~REGION_TRANSLATED)
            continue;
        low->end = high->end;
        low->traits |= high->traits;
        replace(i, 1, 0);
    }
}

static CodeStability stability_of(const Region *region)
{
    if (region->traits & REGION_STACK ||
        (region->traits & (REGION_SHARED | REGION_UNSHARED)) == REGION_SHARED)
        return CODE_CHECKED;
    return (region->traits & (REGION_FILE | REGION_PATCHED)) == REGION_FILE &&
                   !(region->protection & PROT_WRITE)
               ? CODE_FIXED
               : CODE_WATCHED;
}

static void note_flush(const Region *region)
{
    unloaded[flush_count++ % COUNT_OF(unloaded)] = (Range){region->start, region->end};
}

// Whether code there has come and gone often enough for flushing to cost more than watching.
static bool is_often_unloaded(uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < COUNT_OF(unloaded) && flush_count >= TOLERATED_FLUSHES; i++)
        if (start < unloaded[i].end && end > unloaded[i].start)
            return true;
    return false;
}

void memory_release_code(uint64_t start, uint64_t end)
{
    for (size_t i = index_of(start); i < region_count && regions[i].start < end; i++) {
        if (!(regions[i].traits & REGION_TRANSLATED))
            continue;
        if (stability_of(&regions[i]) == CODE_FIXED) {
            note_flush(&regions[i]);
            cache_flush();
        } else {
            watch_discard(MAXIMUM(start, regions[i].start), MINIMUM(end, regions[i].end));
        }
    }
}

bool memory_has_code_between(uint64_t start, uint64_t end)
{
    for (size_t i = index_of(start); i < region_count && regions[i].start < end; i++)
        if (regions[i].protection & PROT_EXEC)
            return true;
    return false;
}

// Both ends are in one row.
static bool has_alias(uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < row_count; i++) {
        uint64_t alias = (uint64_t)code_rows[i] << 32 | (uint32_t)start;
        if (alias != start && memory_has_code_between(alias, alias + (end - start)))
            return true;
    }
    return false;
}

bool memory_has_code_alias(uint64_t address)
{
    return row_count > 1 && has_alias(address, address + 1);
}

static void note_executable(uint64_t start, uint64_t end)
{
    for (uint64_t row = start >> 32; row <= (end - 1) >> 32; row++) {
        size_t i = 0;
        while (i < row_count && code_rows[i] != row)
            i++;
        if (i == MAX_ROWS)
            refuse("its code is scattered over too much of the address space");
        code_rows[i] = row;
        row_count += i == row_count;
        if (has_alias(MAXIMUM(start, row << 32), MINIMUM(end, (row + 1) << 32)))
            targets_withdraw_all();
    }
}

void memory_remove(uint64_t start, uint64_t end)
{
    size_t first = split_at(start);
    replace(first, split_at(end) - first, 0);
    uint64_t gap = first ? regions[first - 1].end : 0;
    for (size_t i = 0; i < COUNT_OF(searches) && end > LAYOUT_MAPPINGS; i++)
        searches[i].address = MINIMUM(searches[i].address, gap);
}

void memory_add(Region region)
{
    if (region.traits & REGION_FILE && region.protection & PROT_EXEC &&
        is_often_unloaded(region.start, region.end))
        region.traits |= REGION_PATCHED;
    size_t first = split_at(region.start);
    replace(first, split_at(region.end) - first, 1);
    regions[first] = region;
    merge_around(first, first + 1);
    if (region.protection & PROT_EXEC)
        note_executable(region.start, region.end);
}

void memory_protect(uint64_t start, uint64_t end, int protection)
{
    size_t first = split_at(start), last = split_at(end);
    for (Region *region = regions + first; region < regions + last; region++) {
        if (region->protection & PROT_EXEC && protection & PROT_WRITE)
            region->traits |= REGION_PATCHED;
        region->protection = protection;
    }
    merge_around(first, last);
    if (protection & PROT_EXEC)
        note_executable(start, end);
}

CodeSpan memory_code_span(uint64_t address)
{
    const Region *region = memory_find(address);
    if (!region || !(region->protection & PROT_EXEC))
        return (CodeSpan){address, address, CODE_FIXED};
    // An instruction may straddle two regions, whose rules for change could differ.
    if (region->end - address < LONGEST_INSTRUCTION &&
        memory_has_code_between(region->end, region->end + 1))
        return (CodeSpan){address, region->end + LONGEST_INSTRUCTION, CODE_CHECKED};
    return (CodeSpan){region->start, region->end, stability_of(region)};
}

void memory_note_code(uint64_t start, uint64_t end)
{
    ((Region *)memory_find(end - 1))->traits |= REGION_TRANSLATED;
    ((Region *)memory_find(start))->traits |= REGION_TRANSLATED;
}

uint64_t memory_read_constant(uint64_t address)
{
    uint64_t value = 0;
    const Region *region = memory_find(address);
    if (!region || stability_of(region) != CODE_FIXED || address + sizeof value > region->end ||
        !memory_read(&value, address, sizeof value))
        return 0;
    return value;
}

void memory_share(void)
{
    for (size_t i = 0; i < region_count; i++) {
        if (regions[i].traits & REGION_UNSHARED)
            memory_release_code(regions[i].start, regions[i].end);
        regions[i].traits &= ~REGION_UNSHARED;
    }
}

void memory_forget_code(void)
{
    for (size_t i = 0; i < region_count; i++)
        regions[i].traits &= ~REGION_TRANSLATED;
}

bool memory_read(void *to, uint64_t address, size_t size)
{
    return gate_copy(to, (const void *)address, size);
}

bool memory_write(uint64_t address, const void *from, size_t size)
{
    watch_allow_write(address, address + size);
    return gate_copy((void *)address, from, size);
}

long memory_string_length(uint64_t address)
{
    for (const char *next = (const char *)address;; next++) {
        char probe;
        bool new_page = (uint64_t)next == address || (uint64_t)next % PAGE_BYTES == 0;
        if (new_page && !memory_read(&probe, (uint64_t)next, 1))
            return -1;
        if (!*next)
            return next - (const char *)address;
    }
}

bool memory_read_text(Text *text, uint64_t address)
{
    long length = memory_string_length(address);
    if (length < 0 || length >= PATH_MAX)
        return false;
    text_set(text, (const char *)address);
    return true;
}
