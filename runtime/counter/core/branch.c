// Translating jumps, calls and returns.
#include "core/translation.h"

static void jump_to_exit(Translation *translation, ExitKind kind, int condition, uint64_t target)
{
    Exit *exit = cache_new_exit(kind, target, translation->pending);
    exit->patch = (uint64_t)emit_jump(condition, exit);
    if (kind == EXIT_JUMP)
        emit_cursor += model ? 2 * LONGEST_FLAG_ADDITION : LONGEST_FLAG_ADDITION;
}

void branch_emit_edge(Translation *translation, int condition, uint64_t address, Block *target)
{
    if (!target) {
        jump_to_exit(translation, condition == ALWAYS ? EXIT_JUMP : EXIT_BRANCH, condition,
                     address);
    } else if (body_of(target)) {
        emit_final_jump(condition, body_of(target));
    } else {
        target->pending = translation->pending;
        translation->forward_jumps[translation->forward_jump_count++] =
            (ForwardJump){emit_jump(condition, emit_cursor), target};
    }
}

static Transfer transfer_of(const Translation *translation, const Instruction *instruction)
{
    Kind kind = instruction->shape.kind;
    bool is_indirect = kind == KIND_JUMP_INDIRECT || kind == KIND_CALL_INDIRECT;
    return (Transfer){instruction->address, instruction->target, instruction->shape.length,
                      is_indirect && !instruction->folded, translation->switches_stack};
}

void branch_note_falling(Translation *translation, uint64_t address, Freedom freedom)
{
    Transfer edge = {.target = address};
    if (probe && probe->marks_edge(translation->within, edge))
        probe->emit_edge(translation->within, edge, freedom);
    translation->within = address;
}

void branch_emit_jump(Translation *translation, const Instruction *jump, Block *target)
{
    Transfer edge = transfer_of(translation, jump);
    bool marked = probe && probe->marks_edge(translation->within, edge);
    if (!marked && !model && jump->shape.kind != KIND_LOOP) {
        int condition =
            jump->shape.kind == KIND_JUMP ? ALWAYS : emit_condition_of(jump->address, jump->shape);
        branch_emit_edge(translation, condition, jump->target, target);
        cache_end_step(translation->block, STEP_OPAQUE, jump->shape.length);
        return;
    }
    bool falls_in = jump->shape.kind == KIND_JUMP || (model && jump->shape.kind == KIND_BRANCH);
    uint8_t *not_taken = falls_in ? NULL : emit_jump_unless_taken(jump->address, jump->shape);
    if (model)
        model->begin_taken(jump, marked);
    if (marked)
        probe->emit_edge(translation->within, edge, freedom_at(translation, jump->target));
    // It is linked as it would be without a probe, so that threads get the same turns.
    if (!target && jump->shape.kind == KIND_BRANCH)
        jump_to_exit(translation, EXIT_BRANCH, ALWAYS, jump->target);
    else
        branch_emit_edge(translation, ALWAYS, jump->target, target);
    if (not_taken)
        emit_patch(not_taken, emit_cursor);
    if (model)
        model->end_taken(jump);
    cache_end_step(translation->block, STEP_OPAQUE, jump->shape.length);
}

// Says whether the rest is left to the call's earlier translation.
static bool begin_call(Translation *translation, const Instruction *call)
{
    branch_note_falling(translation, call->address, FREE_NOTHING);
    translation->call_start = emit_cursor;
    if (!call->shares_call)
        return false;
    const Block *continuation = cache_find(call[1].address);
    emit_final_jump(ALWAYS, (const uint8_t *)(uint64_t)continuation->entries[ENTRY_RETURN] -
                                continuation->call_length);
    cache_end_step(translation->block, STEP_OPAQUE, call->shape.length);
    return true;
}

static void push_return_address(uint64_t address)
{
    if (emit_can_push(address))
        emit_push(address);
    else
        emit_push_word(cache_new_constant(address));
}

static void call_entry_of(uint64_t address)
{
    const Block *callee = find_fixed(address);
    if (callee && callee->entries[ENTRY_CALL]) {
        emit_call(direct_entry_of(callee));
    } else {
        Exit *exit = cache_new_exit(EXIT_CALL, address, 0);
        exit->patch = (uint64_t)emit_call(exit);
    }
}

// The guest's return address is pushed as data. The real call that follows is for the return
// predictor: the callee's entry drops what it pushes.
void branch_emit_call(Translation *translation, const Instruction *call)
{
    if (begin_call(translation, call))
        return;
    uint64_t next = call[1].address;
    push_return_address(next);
    if (call->target == next) { // only asks where it is
        cache_end_step(translation->block, STEP_EXACT, call->shape.length);
        return;
    }
    cache_end_step(translation->block, STEP_EXACT, 0);
    if (!call->calls_leaf) {
        emit_prefetch_return(next);
        if (probe)
            probe->emit_call(transfer_of(translation, call));
        call_entry_of(call->target);
    }
    cache_end_step(translation->block, STEP_PUSHED, call->shape.length);
}

static void note_departure(Translation *translation, const Instruction *branch)
{
    if (probe && (branch->shape.kind == KIND_JUMP_INDIRECT || translation->switches_stack)) {
        branch_note_falling(translation, branch->address, FREE_NOTHING);
        probe->emit_departure(transfer_of(translation, branch));
    }
}

static void translate_return(Translation *translation, const Instruction *branch, int owed)
{
    bool drops = emit_return_drops_arguments(branch->address, branch->shape);
    bool spills = drops || !probe_register_is_taken();
    if (spills)
        emit_spill();
    if (owed)
        block_emit_bookkeeping(translation, owed, spills ? FREE_SCRATCH : FREE_NOTHING);
    note_departure(translation, branch);
    if (drops)
        emit_drop_arguments(branch->address, branch->shape);
    if (drops && probe_register_is_taken())
        emit_unspill();
    emit_return();
    cache_end_step(translation->block, spills ? STEP_SPILLED : STEP_EXACT, branch->shape.length);
}

void branch_emit_indirect(Translation *translation, const Instruction *branch, int owed)
{
    Block *block = translation->block;
    Shape shape = branch->shape;
    if (shape.kind == KIND_RETURN) {
        translate_return(translation, branch, owed);
        return;
    }
    emit_spill();
    if (owed) {
        block_emit_bookkeeping(translation, owed, FREE_SCRATCH);
        if (emit_operand_needs_scratch(shape))
            emit_unspill();
    }
    note_departure(translation, branch);
    if (shape.kind == KIND_CALL_INDIRECT && begin_call(translation, branch))
        return;
    if (branch->folded)
        emit_load_word(branch->target);
    else
        emit_load_branch_operand(branch->address, shape);
    if (model)
        model->emit_target(branch);
    if (shape.kind == KIND_JUMP_INDIRECT) {
        emit_indirect_jump();
        cache_end_step(block, STEP_SPILLED, shape.length);
        return;
    }
    push_return_address(branch[1].address);
    cache_end_step(block, STEP_SPILLED, 0);
    emit_prefetch_return(branch[1].address);
    if (probe)
        probe->emit_call(transfer_of(translation, branch));
    emit_indirect_call();
    cache_end_step(block, STEP_PUSHED_SPILLED, shape.length);
}

bool branch_borrows_scratch(const Instruction *instruction)
{
    Kind kind = instruction->shape.kind;
    return kind == KIND_JUMP_INDIRECT || kind == KIND_CALL_INDIRECT ||
           (kind == KIND_RETURN && !instruction->is_in_leaf);
}
