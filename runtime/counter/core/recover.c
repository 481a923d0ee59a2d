#include "core/recover.h"

#include "arch/arch.h"
#include "core/cache.h"
#include "core/model.h"
#include "core/tally.h"

typedef struct {
    const Step *step;
    bool at_start; // of the step
    bool booked;
    int completed; // instructions
    uint64_t address;
} Position;

static bool locate(const Block *block, uint64_t host_address, Position *position)
{
    *position = (Position){.address = block->address};
    uint64_t start = block->entries[ENTRY_BODY];
    const Step *steps = cache_steps(block);
    for (const Step *step = steps; step < steps + block->step_count; step++) {
        if (host_address < start + step->host_length) {
            position->step = step;
            position->at_start = host_address == start;
            return true;
        }
        start += step->host_length;
        position->booked |= step->kind == STEP_BOOKKEEPING;
        position->completed += step->guest_length > 0;
        position->address += step->guest_length;
    }
    return false;
}

static uint64_t last_address_of(const Block *block)
{
    const Step *steps = cache_steps(block);
    uint64_t end = block->address;
    for (size_t i = 0; i < block->step_count; i++)
        end += steps[i].guest_length;
    return end - steps[block->step_count - 1].guest_length;
}

// The block's counter stands for all of its instructions or for none.
static void correct_counts(const Block *block, const Position *position)
{
    bool is_counted = position->booked && !block->is_leaf;
    const Step *steps = cache_steps(block);
    uint64_t address = block->address, last = address;
    size_t index = 0;
    for (const Step *step = steps; step < steps + block->step_count; step++) {
        if (!step->guest_length)
            continue;
        bool has_run = step < position->step;
        if (probe && has_run != is_counted)
            probe->add_cost(address, has_run - is_counted);
        if (model)
            model->correct(block, index, address, has_run, is_counted);
        index++;
        last = address;
        address += step->guest_length;
    }
    if (probe && is_counted && block->folded)
        probe->add_cost(last, -block->folded);
}

static Shape shape_at(const Position *position)
{
    return decode(position->address, position->address + position->step->guest_length);
}

static void undo_step(Registers *registers, const Position *position)
{
    StepKind kind = position->step->kind;
    if (kind == STEP_SPILLED || kind == STEP_PUSHED_SPILLED)
        emit_undo_spill(registers);
    if (kind == STEP_PUSHED || kind == STEP_PUSHED_SPILLED)
        emit_undo_push(registers);
    if (kind == STEP_BORROWED)
        emit_undo_borrowing(registers, shape_at(position));
}

bool recover_guest_state(Registers *registers, bool faulted)
{
    const Block *block = cache_find_by_host(registers->pc);
    Position position;
    if (!block || !locate(block, registers->pc, &position))
        return false;
    StepKind kind = position.step->kind;
    // Going on from a block's first instruction would make its requests again.
    bool may_stop = position.at_start && (position.completed || !block->requests);
    bool between = registers->pc == block->entries[ENTRY_BODY] ||
                   (may_stop && (kind == STEP_EXACT || kind == STEP_REPEAT));
    if (!between && (!faulted || kind == STEP_OPAQUE || kind == STEP_BOOKKEEPING))
        return false;
    if (!between)
        undo_step(registers, &position);
    registers->pc = position.address;

    uint64_t unrun_cost = kind == STEP_REPEAT ? emit_unrun_repeat_cost(registers, position.address,
                                                                       shape_at(&position))
                                              : 0;
    tally_add_pending(block->pending - (position.booked ? block->addition : 0));
    gate_totals[0] += position.completed - unrun_cost;
    if (probe && block->is_leaf)
        probe->enter_leaf(last_address_of(block - 1), registers->sp);
    if (probe || model)
        correct_counts(block, &position);
    if (probe && unrun_cost)
        probe->add_cost(position.address, -unrun_cost);
    return true;
}
