// The state of one run's translation, shared by translate.c, block.c and branch.c.
#pragma once

#include "arch/arch.h"
#include "core/model.h"
#include "core/run.h"

// A block's `pending` until the first jump to it, or the block before it, decides.
enum { UNDECIDED = INT32_MIN };

typedef struct {
    uint8_t *offset;
    const Block *target;
} ForwardJump;

typedef struct {
    Run run;
    bool threaded;
    Block *blocks[RUN_MAX_INSTRUCTIONS + 2]; // by the index of their first instruction
    ForwardJump forward_jumps[RUN_MAX_INSTRUCTIONS + 2];
    size_t forward_jump_count;
    Block *block;              // the one being emitted
    const Instruction *last;   // of that block
    const uint8_t *call_start; // of the latest call, after its bookkeeping
    uint64_t within;           // for the probe: where that block starts, or its call
    bool switches_stack;       // that block loads the stack pointer, then could go anywhere
    Pending pending;           // at the cursor or, within a block, at its end
} Translation;

static inline const void *body_of(const Block *block)
{
    return (const void *)(uint64_t)block->entries[ENTRY_BODY];
}

static inline const uint8_t *direct_entry_of(const Block *block)
{
    return (const uint8_t *)(uint64_t)block->entries[ENTRY_CALL] + block->direct_offset;
}

static inline Freedom freedom_at(const Translation *translation, uint64_t address)
{
    return run_flags_are_dead(&translation->run, address) ? FREE_FLAGS : FREE_NOTHING;
}

// Code that may change is reached only through exits, whose links can be undone.
static inline Block *find_fixed(uint64_t address)
{
    Block *block = cache_find(address);
    return block && !block->watch ? block : NULL;
}

// Emits the instructions from `first` to `last` as the translation's present block.
void block_emit(Translation *translation, const Instruction *first, const Instruction *last);
// Makes the addition of a block of `count` instructions, and bumps its counter.
void block_emit_bookkeeping(Translation *translation, int count, Freedom freedom);
void block_emit_addition(const Translation *translation, Pending addition, Freedom freedom);

// Tells the probe of control falling through to `address`.
void branch_note_falling(Translation *translation, uint64_t address, Freedom freedom);

// `target` is the block at `address`, if there is one, and agrees about what is pending.
void branch_emit_edge(Translation *translation, int condition, uint64_t address, Block *target);
void branch_emit_jump(Translation *translation, const Instruction *jump, Block *target);
void branch_emit_call(Translation *translation, const Instruction *call);

// Indirect jumps and calls, and returns but a leaf's, borrow the scratch register. Bookkeeping that
// is still `owed`, for a block of that many instructions, then comes cheap.
bool branch_borrows_scratch(const Instruction *instruction);
void branch_emit_indirect(Translation *translation, const Instruction *branch, int owed);
