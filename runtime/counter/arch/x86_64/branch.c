// Translating jumps, calls and returns.
#include "arch/x86_64/entry.h"
#include "arch/x86_64/translation.h"
#include "linux/options.h"
#include "probes/callstack.h"
#include "probes/modules.h"

static void jump_to_exit(Translation *translation, ExitKind kind, int condition, uint64_t target)
{
    Exit *exit = cache_new_exit(kind, target, translation->pending);
    exit->patch = (uint64_t)emit_jump(condition, exit);
    if (kind == EXIT_JUMP)
        cache_cursor += LONGEST_FLAG_ADDITION;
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
            (ForwardJump){emit_jump(condition, cache_cursor), target};
    }
}

static const void *profiled_return(void)
{
    return callstack_is_skipping() ? hooks_return_slowly : hooks_return;
}

static void note_site(const Instruction *instruction)
{
    if (options.profile)
        emit_store_constant(&gate_site, profile_spot(instruction->address));
}

// A conditional jump may only be going to the function's cold part, which the hook can tell.
static void emit_tail_call(Translation *translation, const Instruction *jump, Spot *callee)
{
    Freedom freedom = freedom_at(translation, jump->target);
    emit_add(gate_totals, translation->pending, freedom);
    if (jump->shape.kind == KIND_JUMP && !callstack_is_skipping()) {
        Edge *edge = profile_edge(profile_spot(jump->address), callee);
        emit_add(&edge->calls, 1, freedom);
        emit_store_constant(&gate_edge, edge);
        cache_end_step(translation->block, STEP_OPAQUE, 0);
        emit_open_frame(callee, 0);
    } else {
        note_site(jump);
        emit_store_constant(&gate_callee, callee);
        emit_hook(hooks_on_tail_call);
    }
    emit_add(gate_totals, -translation->pending, freedom);
}

void branch_emit_jump(Translation *translation, const Instruction *jump, Block *target)
{
    const uint8_t *end = (const uint8_t *)jump->address + jump->shape.length;
    int condition =
        jump->shape.kind == KIND_JUMP ? ALWAYS : end[jump->shape.short_offset ? -2 : -5] & 0xf;
    bool leaves = options.profile && !modules_same_function(jump->address, jump->target);
    Spot *callee = leaves ? entry_function_at(jump->target) : NULL;
    if (!callee && jump->shape.kind != KIND_LOOP) {
        branch_emit_edge(translation, condition, jump->target, target);
        cache_end_step(translation->block, STEP_OPAQUE, jump->shape.length);
        return;
    }
    uint8_t *not_taken = NULL;
    if (jump->shape.kind == KIND_LOOP) {
        emit_copy(jump->address, jump->shape);
        uint8_t *taken = cache_cursor;
        not_taken = emit_jump(ALWAYS, cache_cursor);
        emit_land(taken);
    } else if (condition != ALWAYS) {
        not_taken = emit_jump(condition ^ 1, cache_cursor);
    }
    if (callee)
        emit_tail_call(translation, jump, callee);
    // It is linked as it would be without the call graph, so that threads get the same turns.
    if (!target && jump->shape.kind == KIND_BRANCH)
        jump_to_exit(translation, EXIT_BRANCH, ALWAYS, jump->target);
    else
        branch_emit_edge(translation, ALWAYS, jump->target, target);
    if (not_taken)
        emit_patch(not_taken, cache_cursor);
    cache_end_step(translation->block, STEP_OPAQUE, jump->shape.length);
}

// Returns the site, unless it is left to a hook to count its calls.
static Spot *count_calls(const Translation *translation, const Instruction *call)
{
    if (!options.profile || callstack_is_skipping())
        return NULL;
    Spot *site = profile_spot(call->address);
    profile_count_calls_by_block(translation->block, site);
    return site;
}

// Says whether the rest is left to the call's earlier translation.
static bool begin_call(Translation *translation, const Instruction *call)
{
    translation->call_start = cache_cursor;
    if (!call->shares_call)
        return false;
    const Block *continuation = cache_find(call[1].address);
    emit_final_jump(ALWAYS, (const uint8_t *)(uint64_t)continuation->entries[ENTRY_RETURN] -
                                continuation->call_length);
    cache_end_step(translation->block, STEP_OPAQUE, call->shape.length);
    return true;
}

// The guest's return address is pushed as data. The real call that follows is for the return
// predictor: the callee's entry drops what it pushes.
void branch_emit_call(Translation *translation, const Instruction *call)
{
    if (begin_call(translation, call))
        return;
    uint64_t next = call[1].address;
    emit_push(next);
    if (call->target == next) { // only asks where it is
        cache_end_step(translation->block, STEP_EXACT, call->shape.length);
        return;
    }
    cache_end_step(translation->block, STEP_EXACT, 0);
    const Block *callee = find_fixed(call->target);
    bool linked = callee && callee->entries[ENTRY_CALL];
    Spot *site = count_calls(translation, call);
    if (site)
        site->latest_edge = profile_edge(site, profile_function(call->target));
    else
        note_site(call);
    // A function that calls itself has a frame already.
    bool recursive = site && linked && !site->latest_edge->callee->leaf_cost &&
                     modules_function_around(call->address) == call->target;
    if (site && !recursive)
        emit_store_constant(&gate_edge, site->latest_edge);
    if (linked) {
        emit_call(direct_entry_of(callee) + (recursive ? entry_frame_length() : 0));
    } else {
        Exit *exit = cache_new_exit(EXIT_CALL, call->target, 0);
        exit->patch = (uint64_t)emit_call(exit);
    }
    cache_end_step(translation->block, STEP_PUSHED, call->shape.length);
}

void branch_emit_indirect(Translation *translation, const Instruction *branch, int owed,
                          bool switches_stack)
{
    Block *block = translation->block;
    Shape shape = branch->shape;
    emit_spill(RCX);
    if (owed) {
        block_emit_bookkeeping(translation, owed, FREE_RCX);
        if (shape.uses_rcx)
            emit_unspill(RCX);
    }
    if (shape.kind == KIND_RETURN) {
        emit_return();
        cache_end_step(block, STEP_SPILLED, shape.length);
        return;
    }
    if (shape.kind == KIND_CALL_INDIRECT && begin_call(translation, branch))
        return;
    if (branch->folded)
        emit_load_word(branch->target);
    else
        emit_load_branch_operand(branch->address, shape);
    emit_store(&gate_target, RCX);
    note_site(branch);
    if (shape.kind == KIND_JUMP_INDIRECT) {
        if (switches_stack)
            emit_hook(hooks_on_stack_jump);
        emit_indirect_jump();
        cache_end_step(block, STEP_SPILLED, shape.length);
        return;
    }
    count_calls(translation, branch);
    emit_push(branch[1].address);
    cache_end_step(block, STEP_SPILLED, 0);
    emit_indirect_call();
    cache_end_step(block, STEP_PUSHED_SPILLED, shape.length);
}

// How many bytes of arguments a `ret` releases.
static unsigned released_bytes(const Instruction *instruction)
{
    const uint8_t *end = (const uint8_t *)instruction->address + instruction->shape.length;
    return instruction->shape.length >= 3 && end[-3] == 0xc2 ? end[-2] | end[-1] << 8 : 0;
}

// Moves the return address up to where a plain `ret` would find it afterwards.
static void emit_releasing_return(Translation *translation, const Instruction *instruction)
{
    emit_spill(RCX);
    emit_load_return_address();
    emit_move_sp(released_bytes(instruction) + 8);
    emit_push_rcx();
    if (options.profile) {
        emit_unspill(RCX);
        emit_jump(ALWAYS, profiled_return());
    } else {
        emit_return();
    }
    cache_end_step(translation->block, STEP_SPILLED, instruction->shape.length);
}

bool branch_borrows_rcx(const Translation *translation, const Instruction *instruction)
{
    Kind kind = instruction->shape.kind;
    return kind == KIND_JUMP_INDIRECT || kind == KIND_CALL_INDIRECT ||
           (kind == KIND_RETURN && (!options.profile || translation->frameless) &&
            !released_bytes(instruction));
}

void branch_emit_return(Translation *translation, const Instruction *instruction)
{
    if (released_bytes(instruction)) {
        emit_releasing_return(translation, instruction);
        return;
    }
    emit_jump(ALWAYS, profiled_return());
    cache_end_step(translation->block, STEP_OPAQUE, instruction->shape.length);
}
