#include "translate.h"

#include "callstack.h"
#include "emit.h"
#include "entry.h"
#include "modules.h"
#include "options.h"
#include "profile.h"
#include "run.h"
#include "watch.h"

enum { UNDECIDED = INT32_MIN };

typedef struct {
    uint8_t *offset;
    const Block *target;
} ForwardJump;

typedef struct {
    Run run;
    Block *blocks[RUN_MAX_INSTRUCTIONS + 2]; // by the index of their first instruction
    ForwardJump forward_jumps[RUN_MAX_INSTRUCTIONS + 2];
    size_t forward_jump_count;
    Block *block;              // the one being emitted
    const Instruction *last;   // of that block
    const uint8_t *call_start; // of the latest call, after its bookkeeping
    int32_t pending;           // at the cursor or, within a block, at its end
} Translation;

static bool threaded;

static const void *body_of(const Block *block)
{
    return (const void *)(uint64_t)block->entries[ENTRY_BODY];
}

// The quantum and the call graph read only the first total.
static uint64_t *next_total(void)
{
    static size_t turn;
    return &gate_totals[threaded || options.profile ? 0 : turn++ % GATE_TOTALS];
}

static Freedom freedom_at(const Translation *translation, uint64_t address)
{
    return run_flags_are_dead(&translation->run, address) ? FREE_FLAGS : FREE_NOTHING;
}

// Makes what is pending agree with `block`, which comes next.
static void settle_for(Translation *translation, const Block *block)
{
    if (translation->pending != block->pending)
        emit_add(next_total(), translation->pending - block->pending,
                 freedom_at(translation, block->address));
    translation->pending = block->pending;
}

// Code that may change is reached only through exits, whose links can be undone.
static Block *find_fixed(uint64_t address)
{
    Block *block = cache_find(address);
    return block && !block->watch ? block : NULL;
}

static void jump_to_exit(Translation *translation, int condition, uint64_t target)
{
    Exit *exit =
        cache_new_exit(condition == ALWAYS ? EXIT_JUMP : EXIT_BRANCH, target, translation->pending);
    exit->patch = (uint64_t)emit_jump(condition, exit);
    if (condition == ALWAYS)
        cache_cursor += LONGEST_FLAG_ADDITION;
}

// `target` is the block at `address`, if there is one, and agrees about what is pending.
static void jump_to(Translation *translation, int condition, uint64_t address, Block *target)
{
    if (!target) {
        jump_to_exit(translation, condition, address);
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

static const uint8_t *direct_entry_of(const Block *block)
{
    return (const uint8_t *)(uint64_t)block->entries[ENTRY_CALL] + block->direct_offset;
}

static void note_site(const Instruction *instruction)
{
    if (options.profile)
        emit_store_constant(&gate_site, profile_spot(instruction->address));
}

static void emit_tail_call(Translation *translation, const Instruction *jump, const Spot *callee)
{
    Freedom freedom = freedom_at(translation, jump->target);
    note_site(jump);
    emit_store_constant(&gate_callee, callee);
    emit_add(gate_totals, translation->pending, freedom);
    emit_hook(hooks_on_tail_call);
    emit_add(gate_totals, -translation->pending, freedom);
}

static void emit_direct_jump(Translation *translation, const Instruction *jump, Block *target)
{
    const uint8_t *end = (const uint8_t *)jump->address + jump->shape.length;
    int condition =
        jump->shape.kind == KIND_JUMP ? ALWAYS : end[jump->shape.short_offset ? -2 : -5] & 0xf;
    bool leaves = options.profile && !modules_same_function(jump->address, jump->target);
    const Spot *callee = leaves ? entry_function_at(jump->target) : NULL;
    if (!callee && jump->shape.kind != KIND_LOOP) {
        jump_to(translation, condition, jump->target, target);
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
    jump_to(translation, ALWAYS, jump->target, target);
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
static void emit_direct_call(Translation *translation, const Instruction *call)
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
    // A function that calls itself has a frame already.
    bool recursive = site && linked && modules_function_around(call->address) == call->target;
    if (site)
        site->latest_edge = profile_edge(site, profile_function(call->target));
    else
        note_site(call);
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

static void emit_bookkeeping(Translation *translation, int count, Freedom freedom)
{
    Block *block = translation->block;
    bool spills = freedom == FREE_NOTHING && (block->addition || options.profile);
    if (spills) {
        emit_spill(RCX);
        freedom = FREE_RCX;
    }
    emit_add(next_total(), block->addition, freedom);
    if (block->skipped)
        emit_add(&gate_skipped, count + block->folded, freedom);
    else if (options.profile)
        emit_add(profile_counter(block), 1, freedom);
    // The site of a shared call goes by the other block's counter.
    if (translation->last->shares_call && options.profile && !callstack_is_skipping())
        emit_add(&profile_spot(translation->last->address)->attributed, -1, freedom);
    if (spills)
        emit_unspill(RCX);
    cache_end_step(block, STEP_BOOKKEEPING, 0);
}

// These borrow rcx anyway, so bookkeeping that is still `owed` for a block of that many
// instructions comes cheap.
static void emit_indirect(Translation *translation, const Instruction *branch, int owed,
                          bool switches_stack)
{
    Block *block = translation->block;
    Shape shape = branch->shape;
    emit_spill(RCX);
    if (owed) {
        emit_bookkeeping(translation, owed, FREE_RCX);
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

static void *iteration_counter(const Translation *translation, const Instruction *instruction)
{
    if (translation->block->skipped)
        return &gate_skipped;
    return options.profile ? &profile_spot(instruction->address)->cost : NULL;
}

// As in Callgrind, each iteration counts, and so does the test that finds rcx at zero.
static void emit_repeat(Translation *translation, const Instruction *instruction)
{
    void *counter = iteration_counter(translation, instruction);
    emit_add_rcx(next_total());
    if (counter)
        emit_add_rcx(counter);
    cache_end_step(translation->block, STEP_OPAQUE, 0);
    emit_copy(instruction->address, instruction->shape);
    cache_end_step(translation->block, STEP_REPEAT, instruction->shape.length);
}

static void emit_repeat_while(Translation *translation, const Instruction *instruction)
{
    bool while_equal = true;
    for (const uint8_t *byte = (const uint8_t *)instruction->address; (*byte & 0xf0) != 0xa0;
         byte++)
        while_equal = *byte == 0xf3 || (while_equal && *byte != 0xf2);
    void *counter = iteration_counter(translation, instruction);
    const uint8_t *top = cache_cursor;
    uint8_t *exhausted = emit_skip(OPCODE_JRCXZ);
    emit_copy_without_repeat(instruction->address, instruction->shape);
    cache_end_step(translation->block, STEP_EXACT, 0);
    emit_decrement_rcx();
    uint8_t *decided =
        emit_skip(OPCODE_SHORT_BRANCH + (while_equal ? CONDITION_NOT_EQUAL : CONDITION_EQUAL));
    emit_add(next_total(), 1, FREE_NOTHING);
    if (counter)
        emit_add(counter, 1, FREE_NOTHING);
    emit_final_jump(ALWAYS, top);
    emit_land(exhausted);
    emit_land(decided);
    cache_end_step(translation->block, STEP_OPAQUE, instruction->shape.length);
}

static void emit_plain(Translation *translation, const Instruction *instruction)
{
    Shape shape = instruction->shape;
    if (emit_can_copy(instruction->address, shape)) {
        emit_copy(instruction->address, shape);
        cache_end_step(translation->block, STEP_EXACT, shape.length);
        return;
    }
    emit_spill(shape.borrowable);
    emit_copy_borrowing(instruction->address, shape);
    emit_unspill(shape.borrowable);
    cache_end_step(translation->block, STEP_BORROWED, shape.length);
}

static void emit_emulation(const Translation *translation, const Instruction *instruction)
{
    Shape shape = instruction->shape;
    Exit *exit = cache_new_exit(EXIT_EMULATE + shape.kind, instruction->address + shape.length,
                                translation->pending);
    exit->patch = shape.length;
    emit_jump(ALWAYS, exit);
}

static void emit_instruction(Translation *translation, const Instruction *instruction,
                             Block *target)
{
    Shape shape = instruction->shape;
    switch (shape.kind) {
    case KIND_PLAIN:
    case KIND_ROTATE:
    case KIND_PAUSE:
    case KIND_ALWAYS_FAULTS:
        emit_plain(translation, instruction);
        return;
    case KIND_REPEAT:
        emit_repeat(translation, instruction);
        return;
    case KIND_REPEAT_WHILE:
        emit_repeat_while(translation, instruction);
        return;
    case KIND_BRANCH:
    case KIND_LOOP:
    case KIND_JUMP:
        emit_direct_jump(translation, instruction, target);
        return;
    case KIND_CALL:
        emit_direct_call(translation, instruction);
        return;
    case KIND_NOTHING:
        break;
    case KIND_RETURN:
        if (released_bytes(instruction)) {
            emit_releasing_return(translation, instruction);
            return;
        }
        emit_jump(ALWAYS, profiled_return());
        break;
    default:
        emit_emulation(translation, instruction);
    }
    cache_end_step(translation->block, STEP_OPAQUE, shape.length);
}

static bool borrows_rcx(const Instruction *instruction)
{
    Kind kind = instruction->shape.kind;
    return kind == KIND_JUMP_INDIRECT || kind == KIND_CALL_INDIRECT ||
           (kind == KIND_RETURN && !options.profile && !released_bytes(instruction));
}

static void emit_source_checks(Block *block, uint64_t end)
{
    const Exit *exit = cache_new_exit(EXIT_CHANGED, block->address, block->pending);
    size_t length = end - block->address, size = length >= 4 ? 4 : length >= 2 ? 2 : 1;
    emit_spill(RCX);
    for (uint64_t address = block->address; address < end; address += size) {
        emit_source_check(MINIMUM(address, end - size), size, exit);
        cache_end_step(block, STEP_OPAQUE, 0);
    }
    emit_unspill(RCX);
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
    return !borrows_rcx(last) && run_flags_are_dead(&translation->run, latest->address) ? latest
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

static void decide_addition(Translation *translation, const Instruction *last, int count,
                            const Block *successor)
{
    Block *block = translation->block;
    Kind kind = last->shape.kind;
    block->folded = last->folded;
    int32_t pending = block->pending + count + block->folded;
    translation->pending = pending;
    if (kind == KIND_CALL || kind == KIND_CALL_INDIRECT || kind == KIND_JUMP_INDIRECT ||
        kind == KIND_RETURN)
        translation->pending = 0;
    else if (successor && successor->pending != UNDECIDED)
        translation->pending = successor->pending;
    block->addition = pending - translation->pending;
}

static void emit_block(Translation *translation, const Instruction *first, const Instruction *last)
{
    Block *block = translation->block, *successor = successor_of(translation, last);
    int count = last + 1 - first;
    translation->last = last;
    cache_begin_block(block);
    decide_addition(translation, last, count, successor);
    if (translation->run.span.stability == CODE_CHECKED)
        emit_source_checks(block, last[1].address);
    if (threaded && may_loop(last)) {
        emit_quantum_check(cache_new_exit(EXIT_QUANTUM, block->address, block->pending),
                           freedom_at(translation, block->address));
        cache_end_step(block, STEP_OPAQUE, 0);
    }

    bool owed = block->addition || options.profile, switches_stack = false;
    const Instruction *dead_flags = owed ? find_dead_flags(translation, first, last) : NULL;
    for (const Instruction *instruction = first; instruction <= last; instruction++) {
        if (instruction->shape.loads_sp && options.profile) {
            switches_stack = true;
            emit_store(&gate_former_sp, RSP);
            cache_end_step(block, STEP_OPAQUE, 0);
        }
        bool indirect = instruction == last && borrows_rcx(last);
        if (owed && (instruction == dead_flags || (instruction == last && !indirect))) {
            emit_bookkeeping(translation, count, dead_flags ? FREE_FLAGS : FREE_NOTHING);
            owed = false;
        }
        if (indirect)
            emit_indirect(translation, last, owed ? count : 0, switches_stack);
        else
            emit_instruction(translation, instruction, successor);
    }
}

static void create_blocks(Translation *translation)
{
    const Run *run = &translation->run;
    Block *first = cache_block(cache_block_count());
    for (int i = 0; i < run->count; i++) {
        if (!run->instructions[i].starts_block)
            continue;
        Block *block = translation->blocks[i] = cache_new_block(run->instructions[i].address);
        block->pending = UNDECIDED;
        if (!cache_find(block->address))
            cache_publish(block);
    }
    uint64_t end = run->instructions[run->count].address;
    memory_note_code(first->address, end);
    if (run->span.stability != CODE_FIXED)
        watch_run(first, end, run->span.stability);
    for (Block *block = first; options.profile && block < cache_block(cache_block_count()); block++)
        profile_adopt_block(block);
}

static void offer_return_entry(const Translation *translation, const Instruction *call)
{
    Block *continuation = cache_find(call[1].address);
    if (!continuation || call->shares_call || call->target == call[1].address)
        return;
    continuation->entries[ENTRY_RETURN] = (uint64_t)cache_cursor;
    if (translation->run.span.stability == CODE_FIXED)
        continuation->call_length = cache_cursor - translation->call_start;
    cache_offer_entries(continuation);
}

static void emit_run(Translation *translation)
{
    const Run *run = &translation->run;
    const Instruction *end = &run->instructions[run->count];
    bool falls_off = end[-1].shape.kind < KIND_JUMP && !end[-1].shares_call;
    Block *after = translation->blocks[run->count] = falls_off ? find_fixed(end->address) : NULL;
    translation->forward_jump_count = 0;
    for (const Instruction *first = run->instructions, *last; first < end; first = last + 1) {
        for (last = first; !last[1].starts_block;)
            last++;
        translation->block = translation->blocks[first - run->instructions];
        if (translation->block->pending == UNDECIDED)
            translation->block->pending = translation->pending;
        settle_for(translation, translation->block);
        emit_block(translation, first, last);
        if (last->shape.kind == KIND_CALL || last->shape.kind == KIND_CALL_INDIRECT)
            offer_return_entry(translation, last);
    }
    if (after)
        settle_for(translation, after);
    if (falls_off)
        jump_to(translation, ALWAYS, end->address, after);
    for (size_t i = 0; i < translation->forward_jump_count; i++)
        emit_patch(translation->forward_jumps[i].offset,
                   body_of(translation->forward_jumps[i].target));
}

// Emits code that goes on at `address`, for arriving in the given way with `pending` instructions.
static Entry translate(uint64_t address, EntryKind kind, int32_t pending)
{
    static Translation translation;
    run_plan(&translation.run, address, threaded);
    translation.pending = pending;
    Entry entry = entry_emit(&translation.run, kind);
    if (translation.run.count)
        create_blocks(&translation);
    Block *block = cache_find(address);
    if (block && kind != ENTRY_BODY)
        block->entries[kind] = (uint64_t)entry.start;
    if (block && kind == ENTRY_CALL)
        block->direct_offset = entry.direct - entry.start;
    if (translation.run.count) {
        emit_run(&translation);
    } else if (block) {
        settle_for(&translation, block);
        emit_final_jump(ALWAYS, body_of(block));
    } else {
        emit_jump(ALWAYS, cache_new_exit(EXIT_RESUME, address, pending));
    }
    return entry;
}

void translate_for_threads(void)
{
    if (!threaded)
        cache_flush();
    threaded = true;
}

Block *translate_block(uint64_t address)
{
    Block *block = cache_find(address);
    if (block)
        return block;
    cache_make_room();
    translate(address, ENTRY_BODY, 0);
    return cache_find(address);
}

static Entry find_entry(uint64_t address, EntryKind kind)
{
    Block *block = cache_find(address);
    if (block && block->entries[kind])
        return (Entry){(const uint8_t *)(uint64_t)block->entries[kind], direct_entry_of(block)};
    return translate(address, kind, 0);
}

const void *translate_entry(uint64_t address, EntryKind kind)
{
    cache_make_room();
    const void *entry = find_entry(address, kind).start;
    const Block *block = cache_find(address);
    if (block)
        cache_offer_entries(block);
    return entry;
}

// Turns the exit's jump into an addition and a jump, if the flags allow.
static bool link_in_place(const Exit *exit, const Block *target)
{
    static Run surroundings;
    surroundings.span = memory_code_span(target->address);
    surroundings.trusted_start = surroundings.span.start;
    surroundings.trusted_end = surroundings.span.end;
    if (exit->kind != EXIT_JUMP || target->watch ||
        !run_flags_are_dead(&surroundings, target->address))
        return false;
    uint8_t *cursor = cache_cursor;
    cache_cursor = (uint8_t *)(uint64_t)exit->patch - 1;
    emit_add(next_total(), exit->pending - target->pending, FREE_FLAGS);
    emit_jump(ALWAYS, body_of(target));
    cache_cursor = cursor;
    return true;
}

const void *translate_link(const Exit *taken)
{
    Exit exit = *taken;
    bool flushed = cache_make_room();
    const Block *block = cache_find(exit.target);
    const void *destination;
    if (exit.kind == EXIT_CALL)
        destination = find_entry(exit.target, ENTRY_CALL).direct;
    else if (block && block->pending == exit.pending)
        destination = body_of(block);
    else if (block && link_in_place(&exit, block))
        return (const uint8_t *)(uint64_t)exit.patch - 1;
    else
        destination = translate(exit.target, ENTRY_BODY, exit.pending).start;

    block = cache_find(exit.target);
    if (block && !flushed) {
        emit_patch((uint8_t *)(uint64_t)exit.patch, destination);
        if (block->watch)
            watch_link(block, taken);
    }
    return destination;
}
