// Translating one block: its instructions, and the counting of them.
#include "core/translation.h"
#include "core/windows.h"

// The quantum goes by the first total alone.
static uint64_t *next_total(const Translation *translation)
{
    static size_t turn;
    return &gate_totals[translation->threaded ? 0 : turn++ % (model ? MODEL_TOTALS : GATE_TOTALS)];
}

void block_emit_addition(const Translation *translation, Pending addition, Freedom freedom)
{
    emit_add(next_total(translation), pending_instructions(addition), freedom);
    if (model)
        model->emit_addition(addition, freedom);
}

static bool is_probed(const Block *block)
{
    return probe && !block->is_leaf;
}

void block_emit_bookkeeping(Translation *translation, int count, Freedom freedom)
{
    Block *block = translation->block;
    bool spills = freedom == FREE_NOTHING && is_probed(block);
    if (spills) {
        emit_spill();
        freedom = FREE_SCRATCH;
    }
    block_emit_addition(translation, block->addition, freedom);
    if (is_probed(block))
        probe->emit_block(block, count + block->folded, freedom);
    if (spills)
        emit_unspill();
    cache_end_step(block, STEP_BOOKKEEPING, 0);
}

static void emit_plain(Translation *translation, const Instruction *instruction, StepKind kind)
{
    bool borrows = emit_instruction(instruction->address, instruction->shape);
    if (pattern_names_word_below_call(instruction->address, instruction->shape,
                                      translation->run.span.start, translation->run.span.end))
        emit_lower_operand();
    cache_end_step(translation->block, borrows ? STEP_BORROWED : kind, instruction->shape.length);
}

static void emit_repeat(Translation *translation, const Instruction *instruction)
{
    uint64_t address = instruction->address, *total = next_total(translation);
    int32_t offset = probe ? probe->place_cost(translation->block, address) : 0;
    Shape shape = instruction->shape;
    if (shape.kind == KIND_REPEAT_WHILE) {
        cache_end_step_at(translation->block, STEP_EXACT, 0,
                          emit_repeat_while(address, shape, total, offset));
        cache_end_step(translation->block, STEP_OPAQUE, shape.length);
        return;
    }
    emit_repeat_cost(address, shape, total, offset);
    cache_end_step(translation->block, STEP_OPAQUE, 0);
    emit_plain(translation, instruction, STEP_REPEAT);
}

static void emit_emulation(const Translation *translation, const Instruction *instruction)
{
    Shape shape = instruction->shape;
    Exit *exit = cache_new_exit(EXIT_EMULATE + shape.kind, instruction->address + shape.length,
                                translation->pending);
    exit->patch = shape.length;
    emit_jump(ALWAYS, exit);
}

static void translate_instruction(Translation *translation, const Instruction *instruction,
                                  Block *target)
{
    Shape shape = instruction->shape;
    switch (shape.kind) {
    case KIND_PLAIN:
    case KIND_ROTATE:
    case KIND_PAUSE:
    case KIND_ALWAYS_FAULTS:
        emit_plain(translation, instruction, STEP_EXACT);
        return;
    case KIND_REPEAT:
    case KIND_REPEAT_WHILE:
        emit_repeat(translation, instruction);
        if (model)
            model->emit_after_repeat(instruction);
        return;
    case KIND_BRANCH:
    case KIND_LOOP:
    case KIND_JUMP:
        branch_emit_jump(translation, instruction, target);
        return;
    case KIND_CALL:
        branch_emit_call(translation, instruction);
        return;
    case KIND_RETURN: // of a leaf
        emit_drop_return_address();
        cache_end_step(translation->block, STEP_EXACT, shape.length);
        return;
    case KIND_NOTHING:
        break;
    default:
        emit_emulation(translation, instruction);
    }
    cache_end_step(translation->block, STEP_OPAQUE, shape.length);
}

static void emit_source_checks(Block *block, uint64_t end)
{
    const Exit *exit = cache_new_exit(EXIT_CHANGED, block->address, block->pending);
    size_t length = end - block->address, size = length >= 4 ? 4 : length >= 2 ? 2 : 1;
    emit_spill();
    for (uint64_t address = block->address; address < end; address += size) {
        emit_source_check(MINIMUM(address, end - size), size, exit);
        cache_end_step(block, STEP_OPAQUE, 0);
    }
    emit_unspill();
    cache_end_step(block, STEP_OPAQUE, 0);
}

static void emit_requests(Block *block)
{
    Exit *exit = cache_new_exit(EXIT_WINDOW, block->address, block->pending);
    emit_jump(ALWAYS, exit);
    exit->patch = (uint64_t)emit_cursor;
    block->requests = true;
    cache_end_step(block, STEP_OPAQUE, 0);
}

// Every loop has a jump that goes backwards or that could go anywhere.
static bool may_loop(const Instruction *last)
{
    Kind kind = last->shape.kind;
    if (kind == KIND_JUMP_INDIRECT)
        return !last->folded;
    return (kind == KIND_BRANCH || kind == KIND_LOOP || kind == KIND_JUMP) &&
           last->target <= last->address;
}

// The last instruction before which the flags are dead, or NULL.
static const Instruction *find_dead_flags(const Translation *translation, const Instruction *first,
                                          const Instruction *last)
{
    uint8_t live = STATUS_ALL;
    for (const Instruction *instruction = last; instruction >= first; instruction--) {
        live = (live & ~instruction->shape.status_written) | instruction->shape.status_read;
        if (!live)
            return instruction;
    }
    // An inc or dec before a conditional jump leaves only the carry in doubt.
    const Instruction *latest = last > first && last->shape.status_read ? last - 1 : last;
    return !branch_borrows_scratch(last) && run_flags_are_dead(&translation->run, latest->address)
               ? latest
               : NULL;
}

// The block that `last` jumps or, if it is no branch, falls to.
static Block *successor_of(const Translation *translation, const Instruction *last)
{
    Kind kind = last->shape.kind;
    if (kind < KIND_BRANCH)
        return translation->blocks[last + 1 - translation->run.instructions];
    if (kind != KIND_BRANCH && kind != KIND_LOOP && kind != KIND_JUMP)
        return NULL;
    return last->target_index == RUN_OUTSIDE ? find_fixed(last->target)
                                             : translation->blocks[last->target_index];
}

static void decide_addition(Translation *translation, const Instruction *last, Pending own,
                            const Block *successor)
{
    Block *block = translation->block;
    Kind kind = last->shape.kind;
    block->folded = last->folded;
    Pending pending = block->pending + own + block->folded;
    bool must_settle = kind == KIND_CALL ? !last->calls_leaf : branch_borrows_scratch(last);
    if (!must_settle && successor && successor->pending != UNDECIDED)
        translation->pending = successor->pending;
    else if (must_settle || pending_instructions(pending) > MOST_PENDING_INSTRUCTIONS)
        translation->pending = 0;
    else
        translation->pending = pending;
    block->addition = pending - translation->pending;
}

void block_emit(Translation *translation, const Instruction *first, const Instruction *last)
{
    Block *block = translation->block, *successor = successor_of(translation, last);
    int count = last + 1 - first;
    translation->last = last;
    translation->within = block->address;
    translation->switches_stack = false;
    cache_begin_block(block);
    int ticks = model ? model->begin_block(&translation->run, block, first, last) : 0;
    int taken_ticks = model && last->shape.kind == KIND_BRANCH ? model->taken_ticks : 0;
    decide_addition(translation, last, count + (ticks + taken_ticks) * PENDING_TICK, successor);
    if (translation->run.span.stability == CODE_CHECKED)
        emit_source_checks(block, last[1].address);
    if (translation->threaded && may_loop(last)) {
        emit_quantum_check(cache_new_exit(EXIT_QUANTUM, block->address, block->pending),
                           freedom_at(translation, block->address));
        cache_end_step(block, STEP_OPAQUE, 0);
    }
    if (windows_has_request_at(block->address))
        emit_requests(block);

    bool owed = block->addition || is_probed(block);
    const Instruction *dead_flags = owed ? find_dead_flags(translation, first, last) : NULL;
    for (const Instruction *instruction = first; instruction <= last; instruction++) {
        if (instruction->shape.loads_sp && probe && !translation->switches_stack &&
            (last->shape.kind == KIND_JUMP_INDIRECT || last->shape.kind == KIND_RETURN)) {
            translation->switches_stack = true;
            emit_store_sp(&gate_former_sp);
            cache_end_step(block, STEP_OPAQUE, 0);
        }
        if (model)
            model->emit_before(instruction, instruction == dead_flags || instruction == last);
        bool indirect = instruction == last && branch_borrows_scratch(last);
        if (owed && (instruction == dead_flags || (instruction == last && !indirect))) {
            block_emit_bookkeeping(translation, count, dead_flags ? FREE_FLAGS : FREE_NOTHING);
            owed = false;
        }
        if (indirect)
            branch_emit_indirect(translation, last, owed ? count : 0);
        else
            translate_instruction(translation, instruction, successor);
    }
    translation->pending -= taken_ticks * PENDING_TICK;
}
