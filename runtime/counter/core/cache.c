#include "core/cache.h"

#include <sys/mman.h>

#include "base/output.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/watch.h"

enum {
    CODE_BYTES = 128 << 20,
    MAX_EXITS = 3 << 20,
    MAX_STEPS = 16 << 20,
    BUCKETS = 1 << 19,
    HUGE_PAGE_BYTES = 2 << 20,
    // More than one run takes of any of the above.
    RUN_MARGIN = 1 << 16,
};

const Probe *probe;

static struct {
    _Alignas(HUGE_PAGE_BYTES) uint8_t code[CODE_BYTES];
    Exit exits[MAX_EXITS];
} executable;

static _Alignas(HUGE_PAGE_BYTES) Block blocks[CACHE_MAX_BLOCKS]; // the first is unused
static _Alignas(HUGE_PAGE_BYTES) Step steps[MAX_STEPS];
static _Alignas(HUGE_PAGE_BYTES) uint32_t buckets[BUCKETS];
static size_t block_count = 1, step_count, exit_count;
static const uint8_t *step_start;

void cache_init(void)
{
    if (KERNEL(mprotect, &executable, sizeof executable, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        refuse("this system forbids memory that is both writable and executable");
    emit_cursor = executable.code;
    // These fill densely, so huge pages spare most of their faults.
    KERNEL(madvise, &executable, sizeof executable, MADV_HUGEPAGE);
    KERNEL(madvise, blocks, sizeof blocks, MADV_HUGEPAGE);
    KERNEL(madvise, steps, sizeof steps, MADV_HUGEPAGE);
    KERNEL(madvise, buckets, sizeof buckets, MADV_HUGEPAGE);
    emit_init(probe);
    targets_init();
}

void cache_flush(void)
{
    if (probe)
        probe->forget_blocks();
    watch_forget_runs();
    memory_forget_code();
    targets_withdraw_all();
    memset(buckets, 0, sizeof buckets);
    emit_cursor = executable.code;
    block_count = 1;
    step_count = exit_count = 0;
}

bool cache_make_room(void)
{
    if (emit_cursor + RUN_MARGIN < executable.code + CODE_BYTES &&
        block_count + RUN_MARGIN < CACHE_MAX_BLOCKS && step_count + RUN_MARGIN < MAX_STEPS &&
        exit_count + RUN_MARGIN < MAX_EXITS && watch_has_room() && (!probe || probe->has_room()))
        return false;
    cache_flush();
    return true;
}

// Neighbouring code shares cache lines here.
static uint32_t *bucket_of(uint64_t address)
{
    return &buckets[((address >> 3) + (address >> 21) * 40503) % BUCKETS];
}

Block *cache_find(uint64_t address)
{
    for (uint32_t index = *bucket_of(address); index; index = blocks[index].next_in_bucket)
        if (blocks[index].address == address)
            return &blocks[index];
    return NULL;
}

Block *cache_find_by_host(uint64_t host_address)
{
    size_t low = 0, high = block_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (blocks[middle].entries[ENTRY_BODY] <= host_address)
            low = middle;
        else
            high = middle;
    }
    return low && host_address < (uint64_t)emit_cursor ? &blocks[low] : NULL;
}

Block *cache_new_block(uint64_t address)
{
    blocks[block_count] = (Block){.address = address};
    return &blocks[block_count++];
}

void cache_publish(Block *block)
{
    uint32_t *bucket = bucket_of(block->address);
    block->next_in_bucket = *bucket;
    *bucket = block - blocks;
}

void cache_withdraw(Block *block)
{
    uint32_t *link = bucket_of(block->address);
    while (*link && &blocks[*link] != block)
        link = &blocks[*link].next_in_bucket;
    if (!*link)
        return;
    *link = block->next_in_bucket;
    if (block->entries[ENTRY_JUMP] || block->entries[ENTRY_CALL] || block->entries[ENTRY_RETURN])
        targets_withdraw(block->address);
}

size_t cache_block_count(void)
{
    return block_count;
}

Block *cache_block(size_t index)
{
    return &blocks[index];
}

size_t cache_block_index(const Block *block)
{
    return block - blocks;
}

void cache_begin_block(Block *block)
{
    block->entries[ENTRY_BODY] = (uint64_t)emit_cursor;
    block->first_step = step_count;
    step_start = emit_cursor;
}

void cache_end_step_at(Block *block, StepKind kind, unsigned guest_length, const uint8_t *end)
{
    steps[step_count++] = (Step){end - step_start, guest_length, kind};
    block->step_count++;
    step_start = end;
}

void cache_end_step(Block *block, StepKind kind, unsigned guest_length)
{
    cache_end_step_at(block, kind, guest_length, emit_cursor);
}

const Step *cache_steps(const Block *block)
{
    return &steps[block->first_step];
}

Exit *cache_new_exit(unsigned kind, uint64_t target, int32_t pending)
{
    Exit *exit = &executable.exits[exit_count++];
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
