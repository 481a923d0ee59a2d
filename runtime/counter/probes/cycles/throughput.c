#include "probes/cycles/throughput.h"

enum { LOOKAHEAD_INSTRUCTIONS = 128 };

typedef struct {
    uint32_t first_price;
    uint16_t ticks;
    uint8_t last_index, more_ticks;
} BlockPrice;
_Static_assert(RUN_MAX_INSTRUCTIONS + 2 <= UINT8_MAX, "a block's price fits");

static uint8_t *prices;
static size_t price_count;
static BlockPrice *blocks;

void throughput_init(void)
{
    prices = host_reserve((size_t)CACHE_MAX_BLOCKS * (RUN_MAX_INSTRUCTIONS + 2), PAGE_BYTES);
    blocks = host_reserve(CACHE_MAX_BLOCKS * sizeof *blocks, PAGE_BYTES);
}

void throughput_forget(void)
{
    price_count = 0;
}

static void occupy(Workload *workload, Unit unit, unsigned ticks)
{
    workload->busy_ticks[unit] += ticks;
    workload->ticks = MAXIMUM(workload->ticks, workload->busy_ticks[unit]);
}

static int exposed_ticks(const Effects *effects)
{
    int ticks = OPERATION_PRICES[effects->operation].latency;
    if (effects->operation == OPERATION_BRANCH)
        return -BRANCH_REBATE_TICKS;
    if (effects->operation == OPERATION_MOVE && !effects->loads && !effects->stores)
        return EXPOSED_MOVE_TICKS;
    if (!effects->loads || !effects->has_operand)
        return ticks;
    return ticks + (effects->index != NO_REGISTER ? EXPOSED_INDEXED_LOAD_TICKS
                    : effects->is_computed        ? EXPOSED_LOAD_TICKS
                                                  : EXPOSED_FIXED_LOAD_TICKS);
}

int workload_add(Workload *workload, const Effects *effects)
{
    const OperationPrice *price = &OPERATION_PRICES[effects->operation];
    unsigned before = workload->ticks;
    unsigned slots = MAXIMUM(price->slots, effects->loads | effects->stores) +
                     (effects->loads & effects->stores);
    occupy(workload, UNIT_SLOT, slots * SLOT_TICKS);
    occupy(workload, UNIT_LOAD, effects->loads * LOAD_TICKS);
    occupy(workload, UNIT_STORE, effects->stores * STORE_TICKS);
    occupy(workload, price->unit, price->busy_ticks);
    return (int)(workload->ticks - before) + exposed_ticks(effects);
}

static void add_up_to_branch(Workload *workload, uint64_t address, uint64_t limit)
{
    for (size_t i = 0; i < LOOKAHEAD_INSTRUCTIONS && address < limit; i++) {
        Shape shape = decode(address, limit);
        if (shape.kind >= KIND_USES_GS)
            return;
        Effects effects = effects_of(address, shape);
        workload_add(workload, &effects);
        if (shape.kind >= KIND_BRANCH)
            return;
        address += shape.length;
    }
}

unsigned throughput_price(const Run *run, const Block *block, const Instruction *first,
                          const Instruction *last, const Effects *effects)
{
    size_t count = last + 1 - first;
    uint8_t *own = prices + price_count;

    Workload workload = {0};
    if (last->shape.kind < KIND_BRANCH)
        add_up_to_branch(&workload, last[1].address, run->span.end);
    unsigned ticks = 0;
    for (size_t i = count; i-- > 0;) {
        own[i] = workload_add(&workload, &effects[i]);
        own[i] += first[i].folded ? PLT_STUB_TICKS : 0;
        ticks += own[i];
    }
    blocks[cache_block_index(block)] = (BlockPrice){price_count, ticks, count - 1};
    price_count += count;
    return ticks;
}

const uint8_t *throughput_of(const Block *block)
{
    return prices + blocks[cache_block_index(block)].first_price;
}

unsigned throughput_of_whole(const Block *block)
{
    return blocks[cache_block_index(block)].ticks;
}

void throughput_note_recount(const Block *block, uint8_t more_ticks)
{
    blocks[cache_block_index(block)].more_ticks = more_ticks;
}

unsigned throughput_as_counted(const Block *block, size_t index)
{
    const BlockPrice *price = &blocks[cache_block_index(block)];
    return prices[price->first_price + index] + (index == price->last_index) * price->more_ticks;
}
