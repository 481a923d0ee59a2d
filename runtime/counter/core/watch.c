#include "core/watch.h"

#include <sys/mman.h>

#include "arch/arch.h"
#include "base/output.h"

enum {
    MAX_RUNS = 1 << 19,
    MAX_NODES = 1 << 21,
    MAX_PAGES = 1 << 19,
    BUCKETS = 1 << 12,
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
    uint32_t block_count; // 0 once discarded
    uint32_t links;       // the Exits that lead here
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

void watch_run(Block *first, uint64_t end, CodeStability stability)
{
    size_t first_index = cache_block_index(first), count = cache_block_count() - first_index;
    runs[run_count] = (WatchedRun){first_index, count, 0};
    for (size_t i = 0; i < count; i++)
        first[i].watch = run_count;
    for (uint64_t address = page_floor(first->address); address < end; address += PAGE_BYTES) {
        Page *page = find_page(address) ?: add_page(address);
        prepend(&page->runs, run_count);
        if (stability == CODE_WATCHED)
            set_write_protection(page, true);
    }
    run_count++;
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

bool watch_has_room(void)
{
    return run_count + MARGIN < MAX_RUNS && node_count + MARGIN < MAX_NODES &&
           page_count + MARGIN < MAX_PAGES;
}

static void discard_run(WatchedRun *run)
{
    for (size_t i = 0; i < run->block_count; i++)
        cache_withdraw(cache_block(run->first_block + i));
    for (uint32_t link = run->links; link; link = nodes[link].next) {
        const Exit *exit = (const Exit *)(uint64_t)nodes[link].value;
        emit_patch((uint8_t *)(uint64_t)exit->patch, exit);
    }
    *run = (WatchedRun){0};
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
    run_count = node_count = page_count = 1;
}
