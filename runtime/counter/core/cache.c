#include "core/cache.h"

#include <sys/mman.h>

#include "base/output.h"
#include "core/memory.h"
#include "core/model.h"
#include "core/sources.h"
#include "core/watch.h"

enum {
    CODE_BYTES = 96 << 20,
    MAX_EXITS = 2 << 20,
    MAX_STEPS = 16 << 20,
    FIRST_BUCKETS = 1 << 14,
    MOST_BUCKETS = 1 << 20,
    HUGE_PAGE_BYTES = 2 << 20,
    // More than one run takes of any of the above.
    RUN_MARGIN = 1 << 16,
};

const Probe *probe;
const Model *model;

// An array that fills densely. Huge pages spare most of its faults, but clearing one takes longer
// than a short process has, so they begin only after `small` bytes.
#define DENSE(small, array)                                                                        \
    struct {                                                                                       \
        _Alignas(HUGE_PAGE_BYTES) char unused[HUGE_PAGE_BYTES - (small)];                          \
        array;                                                                                     \
    }

static DENSE(512 << 10, uint8_t all[CODE_BYTES]) code;
static DENSE(1984 << 10, Exit all[MAX_EXITS]) exits;
static DENSE(1984 << 10, Block all[CACHE_MAX_BLOCKS]) blocks; // the first is unused
static DENSE(1984 << 10, Step all[MAX_STEPS]) steps;
// Most searches fail, and a bit for each address in the bucket spares them a look at any block.
typedef struct {
    uint32_t first : 21;
    uint32_t marks : 11;
} Bucket;
_Static_assert(CACHE_MAX_BLOCKS <= 1 << 21, "a bucket holds the index of a block");

static Bucket buckets[MOST_BUCKETS];
static size_t bucket_count = FIRST_BUCKETS;
static size_t block_count = 1, step_count, exit_count;
static const uint8_t *step_start;

static void prefer_huge_pages(void *dense, size_t size)
{
    KERNEL(madvise, (char *)dense + HUGE_PAGE_BYTES, size - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void cache_init(void)
{
    int protection = PROT_READ | PROT_WRITE | PROT_EXEC;
    if (KERNEL(mprotect, &code, sizeof code, protection) < 0 ||
        KERNEL(mprotect, &exits, sizeof exits, protection) < 0)
        refuse("this system forbids memory that is both writable and executable");
    emit_cursor = code.all;
    prefer_huge_pages(&code, sizeof code);
    prefer_huge_pages(&exits, sizeof exits);
    prefer_huge_pages(&blocks, sizeof blocks);
    prefer_huge_pages(&steps, sizeof steps);
    emit_init(probe_register_is_taken());
    targets_init();
}

void cache_flush(void)
{
    if (probe)
        probe->forget_blocks();
    if (model)
        model->forget_blocks();
    watch_forget_runs();
    memory_forget_code();
    sources_forget();
    targets_withdraw_all();
    memset(buckets, 0, bucket_count * sizeof *buckets);
    emit_cursor = code.all;
    block_count = 1;
    step_count = exit_count = 0;
}

bool cache_make_room(void)
{
    if (emit_cursor + RUN_MARGIN < code.all + CODE_BYTES &&
        block_count + RUN_MARGIN < CACHE_MAX_BLOCKS && step_count + RUN_MARGIN < MAX_STEPS &&
        exit_count + RUN_MARGIN < MAX_EXITS && watch_has_room() && (!probe || probe->has_room()) &&
        (!model || model->has_room()))
        return false;
    cache_flush();
    return true;
}

// Neighbouring code shares cache lines here.
static Bucket *bucket_of(uint64_t address)
{
    return &buckets[((address >> 3) + (address >> 12) * 40503) & (bucket_count - 1)];
}

static uint32_t mark_of(uint64_t address)
{
    return 1 << ((uint64_t)((uint32_t)address * 0x9e3779b1) * 11 >> 32);
}

Block *cache_find(uint64_t address)
{
    Bucket bucket = *bucket_of(address);
    if (!(bucket.marks & mark_of(address)))
        return NULL;
    for (uint32_t index = bucket.first; index; index = blocks.all[index].next_in_bucket)
        if (blocks.all[index].address == address)
            return &blocks.all[index];
    return NULL;
}

void cache_prefetch(uint64_t address)
{
    __builtin_prefetch(bucket_of(address));
    __builtin_prefetch((const void *)address);
}

bool cache_has_code_at(uint64_t host_address)
{
    return block_count > 1 && host_address >= blocks.all[1].entries[ENTRY_BODY] &&
           host_address < (uint64_t)emit_cursor;
}

Block *cache_find_by_host(uint64_t host_address)
{
    size_t low = 0, high = block_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (blocks.all[middle].entries[ENTRY_BODY] <= host_address)
            low = middle;
        else
            high = middle;
    }
    return cache_has_code_at(host_address) ? &blocks.all[low] : NULL;
}

Block *cache_new_block(uint64_t address)
{
    blocks.all[block_count] = (Block){.address = address};
    return &blocks.all[block_count++];
}

static void link_into_bucket(Block *block)
{
    Bucket *bucket = bucket_of(block->address);
    block->next_in_bucket = bucket->first;
    *bucket = (Bucket){block - blocks.all, bucket->marks | mark_of(block->address)};
}

static bool lacks_buckets(void)
{
    return block_count > bucket_count && bucket_count < MOST_BUCKETS;
}

static void refill_buckets(void)
{
    while (lacks_buckets())
        bucket_count *= 4;
    memset(buckets, 0, bucket_count * sizeof *buckets);
    for (Block *block = blocks.all + 1; block < blocks.all + block_count; block++)
        if (block->is_published)
            link_into_bucket(block);
}

void cache_publish(Block *block)
{
    if (lacks_buckets())
        refill_buckets();
    block->is_published = true;
    link_into_bucket(block);
}

void cache_withdraw(Block *block)
{
    if (!block->is_published)
        return;
    block->is_published = false;
    Bucket *bucket = bucket_of(block->address);
    Block *earlier = &blocks.all[bucket->first];
    while (earlier != block && &blocks.all[earlier->next_in_bucket] != block)
        earlier = &blocks.all[earlier->next_in_bucket];
    if (earlier == block)
        bucket->first = block->next_in_bucket;
    else
        earlier->next_in_bucket = block->next_in_bucket;
    if (block->entries[ENTRY_JUMP] || block->entries[ENTRY_CALL] || block->entries[ENTRY_RETURN])
        targets_withdraw(block->address);
}

size_t cache_block_count(void)
{
    return block_count;
}

Block *cache_block(size_t index)
{
    return &blocks.all[index];
}

size_t cache_block_index(const Block *block)
{
    return block - blocks.all;
}

void cache_begin_block(Block *block)
{
    block->entries[ENTRY_BODY] = (uint64_t)emit_cursor;
    block->first_step = step_count;
    step_start = emit_cursor;
}

void cache_end_step_at(Block *block, StepKind kind, unsigned guest_length, const uint8_t *end)
{
    steps.all[step_count++] = (Step){end - step_start, guest_length, kind};
    block->step_count++;
    step_start = end;
}

void cache_end_step(Block *block, StepKind kind, unsigned guest_length)
{
    cache_end_step_at(block, kind, guest_length, emit_cursor);
}

const Step *cache_steps(const Block *block)
{
    return &steps.all[block->first_step];
}

Exit *cache_new_exit(unsigned kind, uint64_t target, Pending pending)
{
    Exit *exit = &exits.all[exit_count++];
    *exit = (Exit){.kind = kind, .pending = pending, .target = target};
    emit_exit_stub(exit->stub, kind == EXIT_PROBE ? gate_ask : gate_leave);
    return exit;
}

const uint64_t *cache_new_constant(uint64_t value)
{
    return &cache_new_exit(EXIT_RESUME, value, 0)->target;
}

void cache_offer_entries(const Block *block)
{
    // Two pieces of code a multiple of 4 GiB apart would share a number, so they always miss.
    if (!memory_has_code_alias(block->address))
        targets_offer(block->address, block->entries);
}

Bytes cache_part(size_t part)
{
    const Bytes parts[] = {[CACHE_CODE] = {code.all, emit_cursor - code.all},
                           [CACHE_EXITS] = {exits.all, exit_count * sizeof(Exit)},
                           [CACHE_BLOCKS] = {blocks.all, block_count * sizeof(Block)},
                           [CACHE_STEPS] = {steps.all, step_count * sizeof(Step)}};
    return parts[part];
}

void *cache_room(size_t part, size_t size)
{
    static const size_t CAPACITIES[] = {[CACHE_CODE] = sizeof code.all,
                                        [CACHE_EXITS] = sizeof exits.all,
                                        [CACHE_BLOCKS] = sizeof blocks.all,
                                        [CACHE_STEPS] = sizeof steps.all};
    return size <= CAPACITIES[part] ? cache_part(part).start : NULL;
}

void cache_adopt(const uint64_t sizes[CACHE_PARTS])
{
    emit_cursor = code.all + sizes[CACHE_CODE];
    exit_count = sizes[CACHE_EXITS] / sizeof(Exit);
    block_count = sizes[CACHE_BLOCKS] / sizeof(Block);
    step_count = sizes[CACHE_STEPS] / sizeof(Step);
    refill_buckets();
    for (const Block *block = blocks.all + 1; block < blocks.all + block_count; block++)
        if (block->is_published && (block->entries[ENTRY_JUMP] || block->entries[ENTRY_RETURN]))
            cache_offer_entries(block);
}
