#include "core/watch.h"

#include <sys/mman.h>

#include "arch/arch.h"
#include "base/output.h"
#include "core/probe.h"

enum {
    MAX_RUNS = 1 << 19,
    MAX_NODES = 1 << 21,
    MAX_PAGES = 1 << 19,
    BUCKETS = 1 << 12,
    RUN_BUCKETS = 1 << 14,
    MOST_RUNS_COMPARED = 16,
    SOURCE_BYTES = 64 << 20,
    MARGIN = 16,
    TOLERATED_WRITES = 64,
};

// Lists end at index 0.
typedef struct {
    uint32_t value;
    uint32_t next;
} Node;

typedef struct {
    uint32_t first_block;
    uint32_t links; // the Exits that lead here
    uint32_t next_in_bucket;
    uint32_t source; // where a copy of it is
    uint16_t length;
    uint8_t block_count;
    bool is_discarded;
} WatchedRun;

typedef struct {
    uint64_t address;
    uint32_t next_in_bucket;
    uint32_t runs;
    uint16_t writes;
    bool write_protected;
} Page;

static WatchedRun runs[MAX_RUNS];
static Node nodes[MAX_NODES];
static Page pages[MAX_PAGES];
static uint32_t buckets[BUCKETS];
static uint32_t run_buckets[RUN_BUCKETS];
static char *sources;
static size_t source_size;
static size_t run_count = 1, node_count = 1, page_count = 1, protected_count;

static void prepend(uint32_t *list, uint32_t value)
{
    nodes[node_count] = (Node){value, *list};
    *list = node_count++;
}

static uint32_t *bucket_of(uint64_t address)
{
    return &buckets[address / PAGE_BYTES % BUCKETS];
}

static Page *find_page(uint64_t address)
{
    for (uint32_t index = *bucket_of(address); index; index = pages[index].next_in_bucket)
        if (pages[index].address == address)
            return &pages[index];
    return NULL;
}

static Page *add_page(uint64_t address)
{
    uint32_t *bucket = bucket_of(address);
    pages[page_count] = (Page){.address = address, .next_in_bucket = *bucket};
    *bucket = page_count;
    return &pages[page_count++];
}

static void set_write_protection(Page *page, bool wanted)
{
    if (page->write_protected == wanted)
        return;
    int protection = memory_find(page->address)->protection;
    if (!(protection & PROT_WRITE))
        return;
    if (KERNEL(mprotect, page->address, PAGE_BYTES, protection & ~(wanted ? PROT_WRITE : 0)) < 0)
        refuse("it has too many mappings of generated code (vm.max_map_count)");
    page->write_protected = wanted;
    protected_count += wanted ? 1 : -1;
}

static void watch_pages(size_t index, CodeStability stability)
{
    uint64_t start = cache_block(runs[index].first_block)->address;
    for (uint64_t at = page_floor(start); at < start + runs[index].length; at += PAGE_BYTES) {
        Page *page = find_page(at) ?: add_page(at);
        prepend(&page->runs, index);
        if (stability == CODE_WATCHED)
            set_write_protection(page, true);
    }
}

static uint32_t *run_bucket_of(uint64_t address)
{
    return &run_buckets[(address * 0x9e3779b97f4a7c15 >> 32) % RUN_BUCKETS];
}

// A probe knows a file's code by the file, which the same bytes need not come from.
static bool may_revive(uint64_t address)
{
    return !probe || !(memory_find(address)->traits & REGION_FILE);
}

void watch_run(Block *first, uint64_t end, CodeStability stability)
{
    size_t first_index = cache_block_index(first), count = cache_block_count() - first_index;
    WatchedRun *run = &runs[run_count];
    *run = (WatchedRun){first_index, .length = end - first->address, .block_count = count};
    for (size_t i = 0; i < count; i++)
        first[i].watch = run_count;
    watch_pages(run_count, stability);
    if (stability == CODE_WATCHED && may_revive(first->address)) {
        sources = sources ?: host_reserve(SOURCE_BYTES, PAGE_BYTES);
        memcpy(sources + source_size, (const void *)first->address, run->length);
        run->source = source_size;
        source_size += run->length;
        run->next_in_bucket = *run_bucket_of(first->address);
        *run_bucket_of(first->address) = run_count;
    }
    run_count++;
}

static bool is_unchanged(const WatchedRun *run, uint64_t address, uint64_t limit)
{
    return run->is_discarded && cache_block(run->first_block)->address == address &&
           address + run->length <= limit &&
           memcmp(sources + run->source, (const void *)address, run->length) == 0;
}

bool watch_revive(uint64_t address, uint64_t limit)
{
    uint32_t index = may_revive(address) ? *run_bucket_of(address) : 0;
    for (size_t tried = 1; index && !is_unchanged(&runs[index], address, limit); tried++)
        index = tried < MOST_RUNS_COMPARED ? runs[index].next_in_bucket : 0;
    if (!index)
        return false;
    WatchedRun *run = &runs[index];
    run->is_discarded = false;
    for (size_t i = 0; i < run->block_count; i++) {
        Block *block = cache_block(run->first_block + i);
        if (!cache_find(block->address))
            cache_publish(block);
    }
    memory_note_code(address, address + run->length);
    watch_pages(index, CODE_WATCHED);
    return true;
}

void watch_link(const Block *block, const Exit *exit)
{
    prepend(&runs[block->watch].links, (uint64_t)exit);
}

bool watch_has_given_up(uint64_t address)
{
    const Page *page = find_page(address);
    return page && page->writes >= TOLERATED_WRITES;
}

bool watch_has_runs(void)
{
    return run_count > 1;
}

bool watch_has_room(void)
{
    return run_count + MARGIN < MAX_RUNS && node_count + MARGIN < MAX_NODES &&
           page_count + MARGIN < MAX_PAGES && source_size + 2 * PAGE_BYTES < SOURCE_BYTES;
}

static void discard_run(WatchedRun *run)
{
    for (size_t i = 0; i < run->block_count; i++)
        cache_withdraw(cache_block(run->first_block + i));
    for (uint32_t link = run->links; link; link = nodes[link].next) {
        const Exit *exit = (const Exit *)(uint64_t)nodes[link].value;
        emit_patch((uint8_t *)(uint64_t)exit->patch, exit);
    }
    run->links = 0;
    run->is_discarded = true;
}

static void discard_page(Page *page)
{
    for (uint32_t node = page->runs; node; node = nodes[node].next)
        discard_run(&runs[nodes[node].value]);
    page->runs = 0;
    set_write_protection(page, false);
}

void watch_discard_changed(uint64_t address)
{
    discard_page(find_page(page_floor(address)));
}

static void release_page(Page *page)
{
    if (page->write_protected) {
        page->writes += page->writes < TOLERATED_WRITES;
        discard_page(page);
    }
}

static void visit_pages(uint64_t start, uint64_t end, void (*visit)(Page *))
{
    start = page_floor(start);
    if ((end - start) / PAGE_BYTES > page_count) {
        for (Page *page = pages + 1; page < pages + page_count; page++)
            if (page->address >= start && page->address < end)
                visit(page);
        return;
    }
    for (uint64_t address = start; address < end; address += PAGE_BYTES) {
        Page *page = find_page(address);
        if (page)
            visit(page);
    }
}

void watch_discard(uint64_t start, uint64_t end)
{
    visit_pages(start, end, discard_page);
}

bool watch_allow_write(uint64_t start, uint64_t end)
{
    size_t before = protected_count;
    if (before)
        visit_pages(start, end, release_page);
    return protected_count < before;
}

void watch_forget_runs(void)
{
    for (Page *page = pages + 1; page < pages + page_count; page++) {
        set_write_protection(page, false);
        *bucket_of(page->address) = 0;
    }
    if (source_size)
        memset(run_buckets, 0, sizeof run_buckets);
    source_size = 0;
    run_count = node_count = page_count = 1;
}
