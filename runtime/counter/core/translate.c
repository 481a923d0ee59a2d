#include "core/translate.h"

#include "core/leaf.h"
#include "core/translation.h"
#include "core/watch.h"

typedef struct {
    const uint8_t *start;
    const uint8_t *direct; // where a direct call enters
} Entry;

static Translation current;

// Makes what is pending agree with `block`, which comes next.
static void settle_for(Translation *translation, const Block *block)
{
    if (translation->pending != block->pending)
        block_emit_addition(translation, translation->pending - block->pending,
                            freedom_at(translation, block->address));
    translation->pending = block->pending;
}

// No probe has a say in this, so that threads have the same turns under all of them.
static bool calls_leaf(const Translation *translation, const Instruction *call)
{
    if (call->shape.kind != KIND_CALL || call->shares_call || call->target == call[1].address ||
        translation->run.span.stability != CODE_FIXED)
        return false;
    Leaf leaf;
    leaf_read(&leaf, call->target);
    return leaf.count;
}

static void create_blocks(Translation *translation)
{
    Run *run = &translation->run;
    Block *first = cache_block(cache_block_count());
    for (int i = 0; i < run->count; i++) {
        Instruction *instruction = &run->instructions[i];
        if (instruction->starts_block) {
            Block *block = translation->blocks[i] = cache_new_block(instruction->address);
            block->pending = UNDECIDED;
            if (!cache_find(block->address))
                cache_publish(block);
        }
        instruction->calls_leaf = calls_leaf(translation, instruction);
        if (instruction->calls_leaf)
            cache_new_block(instruction->target)->is_leaf = true;
    }
    uint64_t end = run->instructions[run->count].address;
    memory_note_code(first->address, end);
    if (run->span.stability != CODE_FIXED)
        watch_run(first, end, run->span.stability);
}

static void offer_return_entry(const Translation *translation, const Instruction *call)
{
    Block *continuation = cache_find(call[1].address);
    if (!continuation || call->shares_call || call->target == call[1].address)
        return;
    continuation->entries[ENTRY_RETURN] = (uint64_t)emit_cursor;
    if (translation->run.span.stability == CODE_FIXED)
        continuation->call_length = emit_cursor - translation->call_start;
    continuation->follows_direct_call = call->shape.kind == KIND_CALL;
    cache_offer_entries(continuation);
    emit_drop_return_address();
    if (probe)
        probe->emit_after_call((Transfer){call->address, call->target, call->shape.length},
                               freedom_at(translation, call[1].address));
}

// Its block was made after that of its call.
static void emit_leaf(Translation *translation, const Instruction *call)
{
    Leaf leaf;
    leaf_read(&leaf, call->target);
    if (probe)
        probe->begin_leaf((Transfer){call->address, call->target, call->shape.length});
    translation->block++;
    translation->block->pending = translation->pending;
    block_emit(translation, leaf.instructions, &leaf.instructions[leaf.count - 1]);
    translation->within = call->address;
    if (probe)
        probe->end_leaf(translation->block, leaf.count, freedom_at(translation, call[1].address));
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
        block_emit(translation, first, last);
        if (last->calls_leaf)
            emit_leaf(translation, last);
        else if (last->shape.kind == KIND_CALL || last->shape.kind == KIND_CALL_INDIRECT)
            offer_return_entry(translation, last);
        if (probe && (last + 1 < end || falls_off))
            branch_note_falling(translation, last[1].address,
                                freedom_at(translation, last[1].address));
    }
    if (after)
        settle_for(translation, after);
    if (falls_off)
        branch_emit_edge(translation, ALWAYS, end->address, after);
    for (size_t i = 0; i < translation->forward_jump_count; i++)
        emit_patch(translation->forward_jumps[i].offset,
                   body_of(translation->forward_jumps[i].target));
}

// For the address at which the run starts, even if it is empty.
static Entry emit_entry(const Translation *translation, EntryKind kind)
{
    if (kind == ENTRY_JUMP || kind == ENTRY_CALL)
        emit_align_entry();
    Entry entry = {emit_cursor};
    uint64_t address = translation->run.instructions[0].address;
    if (kind == ENTRY_JUMP || kind == ENTRY_CALL)
        emit_unspill();
    entry.direct = emit_cursor;
    if (kind == ENTRY_CALL || kind == ENTRY_RETURN)
        emit_drop_return_address();
    if (probe && kind != ENTRY_BODY)
        probe->emit_entry(address, kind, freedom_at(translation, address));
    return entry;
}

// Emits code that goes on at `address`, for arriving in the given way with `pending` instructions.
static Entry translate(uint64_t address, EntryKind kind, Pending pending)
{
    run_plan(&current.run, address, current.threaded);
    current.pending = pending;
    Entry entry = emit_entry(&current, kind);
    if (current.run.count)
        create_blocks(&current);
    Block *block = cache_find(address);
    if (block && kind != ENTRY_BODY)
        block->entries[kind] = (uint64_t)entry.start;
    if (block && kind == ENTRY_CALL)
        block->direct_offset = entry.direct - entry.start;
    if (current.run.count) {
        emit_run(&current);
    } else if (block) {
        settle_for(&current, block);
        emit_final_jump(ALWAYS, body_of(block));
    } else {
        emit_jump(ALWAYS, cache_new_exit(EXIT_RESUME, address, pending));
    }
    return entry;
}

void translate_for_threads(void)
{
    if (!current.threaded)
        cache_flush();
    current.threaded = true;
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
    uint8_t *cursor = emit_cursor;
    emit_cursor = emit_start_of_jump((uint8_t *)(uint64_t)exit->patch);
    block_emit_addition(&current, exit->pending - target->pending, FREE_FLAGS);
    emit_jump(ALWAYS, body_of(target));
    emit_cursor = cursor;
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
        return emit_start_of_jump((uint8_t *)(uint64_t)exit.patch);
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
