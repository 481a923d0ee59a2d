#include "probes/tree_output.h"

#include "base/output.h"
#include "core/run.h"
#include "probes/counts.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/throughput.h"
#include "probes/modules.h"

// Numbers rise from one tree to the next, so those of an earlier tree need no clearing.
typedef struct {
    uint32_t base, latest;
} Numbering;

static Numbering blocks, stacks;
static uint32_t *stack_numbers; // by node

// Stacks and costs are held back, so that each chunk has many. A tree may have a million.
enum { HELD_ITEMS = 1024 };
static RecordStack held_stacks[HELD_ITEMS];
static RecordCost held_costs[HELD_ITEMS];
static size_t held_stack_count, held_cost_count;

static void write_held(void)
{
    if (held_stack_count)
        output_write(RECORD_STACKS, held_stacks, held_stack_count * sizeof *held_stacks);
    if (held_cost_count)
        output_write(RECORD_COSTS, held_costs, held_cost_count * sizeof *held_costs);
    held_stack_count = held_cost_count = 0;
}

static void add_stack(RecordStack stack)
{
    held_stacks[held_stack_count++] = stack;
    if (held_stack_count == HELD_ITEMS)
        write_held();
}

static void add_cost(RecordCost cost)
{
    held_costs[held_cost_count++] = cost;
    if (held_cost_count == HELD_ITEMS)
        write_held();
}

static void write_place(const Place *place, RecordEvent event, unsigned system_call)
{
    struct {
        RecordBlock head;
        uint8_t length;
    } record = {{place->at, 1, event, false, system_call}, place->length};
    output_write(RECORD_BLOCKS, &record, sizeof record.head + 1);
}

static uint32_t number_place(Place *place)
{
    if (place->number <= blocks.base) {
        write_place(place, RECORD_INSTRUCTIONS, 0);
        place->number = ++blocks.latest;
    }
    return place->number - blocks.base;
}

static void write_block(const Block *block, uint8_t more_ticks)
{
    static struct {
        RecordBlock head;
        uint8_t lengths[2 * (RUN_MAX_INSTRUCTIONS + 4)];
    } record;
    size_t count = 0;
    const Step *steps = cache_steps(block);
    for (const Step *step = steps; step < steps + block->step_count; step++)
        if (step->guest_length)
            record.lengths[count++] = step->guest_length;
    for (size_t i = 0; i < block->folded; i++, count++) {
        record.lengths[count] = record.lengths[count - 1];
        record.lengths[count - 1] = 0;
    }
    for (size_t i = 0; model && i < count; i++)
        record.lengths[count + i] = i < count - block->folded ? throughput_of(block)[i] : 0;
    if (more_ticks)
        record.lengths[2 * count - 1] += more_ticks;
    record.head = (RecordBlock){places_locate_block(block), count, .has_ticks = model != NULL};
    output_write(RECORD_BLOCKS, &record, sizeof record.head + (model ? 2 * count : count));
}

static uint32_t number_slot(Slot *slot)
{
    Place *place = (Place *)(uint64_t)slot->subject;
    if (!slot->is_block && slot->event == RECORD_INSTRUCTIONS)
        return number_place(place);
    if (slot->number <= blocks.base) {
        if (slot->is_block)
            write_block(cache_block(slot->subject), slot->more_ticks);
        else
            write_place(place, slot->event, slot->system_call);
        slot->number = ++blocks.latest;
    }
    return slot->number - blocks.base;
}

static uint32_t number_function(const Node *link)
{
    Place *function = node_target(link);
    return number_place(function->resolves ? function->callee : function);
}

static uint32_t number_of(const Node *link)
{
    uint32_t number = stack_numbers[node_index(link)];
    return number > stacks.base ? number - stacks.base : 0;
}

static void write_stack(const Node *link)
{
    const Node *caller = node_caller(link);
    Place *site = node_site(link);
    RecordStack stack = {number_of(caller), 0, number_function(link), site == &place_omitted,
                         link->kept_calls};
    if (caller != TREE_ROOT)
        stack.site = stack.follows_omitted ? number_function(caller) : number_place(site);
    add_stack(stack);
    stack_numbers[node_index(link)] = ++stacks.latest;
}

static uint32_t number_stack(Node *link)
{
    static NodeId *path;
    path = path ?: host_reserve(TREE_MAX_NODES * sizeof *path, PAGE_BYTES);
    size_t depth = 0;
    for (const Node *next = link; next != TREE_ROOT && !number_of(next); next = node_caller(next))
        path[depth++] = node_id(next);
    while (depth)
        write_stack(node_at(path[--depth]));
    return number_of(link);
}

// The call of the copied leaf that the slot is for, or NULL.
static Place *leaf_call_of(const Slot *slot)
{
    if (slot->is_block)
        return (Place *)(uint64_t)slot->call;
    const Place *place = (const Place *)(uint64_t)slot->subject;
    return place->is_copy ? place->function : NULL;
}

static uint32_t write_leaf_stack(uint32_t caller, Place *call, uint64_t calls)
{
    RecordStack stack = {caller, number_place(call), number_place(call->callee), .calls = calls};
    add_stack(stack);
    return ++stacks.latest - stacks.base;
}

static void add_to_ledger(const Slot *slot, int64_t count)
{
    if (slot->is_block) {
        unsigned ticks = throughput_of_whole(cache_block(slot->subject)) + slot->more_ticks;
        ledger_add_placed(RECORD_THROUGHPUT_TICKS, count * ticks);
    } else if (slot->event != RECORD_INSTRUCTIONS) {
        ledger_add_placed(slot->event, count);
    }
}

static void write_costs(Node *node)
{
    uint32_t stack = number_stack(node_frame(node));
    const KeptCount *kept = counts_kept(node);
    for (size_t i = 0; i < node->kept_count; i++) {
        Slot *slot = &node_sheet(node)->slots[kept_slot(kept[i])];
        RecordCost cost = {stack, number_slot(slot), kept_value(kept[i])};
        Place *call = leaf_call_of(slot);
        if (call)
            cost.stack = write_leaf_stack(stack, call, slot->is_block ? cost.count : 0);
        if (model)
            add_to_ledger(slot, cost.count);
        add_cost(cost);
    }
}

void tree_output_write(void)
{
    size_t count;
    const NodeId *holders = counts_holders(&count);
    if (!count)
        return;
    stack_numbers = stack_numbers ?: host_reserve(TREE_MAX_NODES * sizeof(uint32_t), PAGE_BYTES);
    blocks.base = blocks.latest;
    stacks.base = stacks.latest;
    modules_write();
    output_write_with_text(RECORD_TREE, "", 0, "");
    for (size_t i = 0; i < count; i++)
        write_costs(node_at(holders[i]));
    write_held();
    counts_clear_kept();
}
