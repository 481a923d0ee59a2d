// The translated code, and the ways of finding it by guest address or by host address.
//
// Instructions are not added to the total block by block. Each block is entered with a number of
// them `pending`, fixed when it is translated, and an edge needs an addition only where the two
// sides disagree: about once for each loop iteration, call, return and join.
#pragma once

#include "arch/arch.h"

// What has run but is not in the totals yet: instructions and, above those, a model's ticks. Sums
// and differences of two are such too.
typedef int32_t Pending;
enum { PENDING_TICK = 1 << 13, MOST_PENDING_INSTRUCTIONS = 2048 };

static inline int32_t pending_ticks(Pending pending)
{
    return (pending + PENDING_TICK / 2) >> __builtin_ctz(PENDING_TICK);
}

static inline int32_t pending_instructions(Pending pending)
{
    return pending - pending_ticks(pending) * PENDING_TICK;
}

// A piece of a block's host code, and how to get the guest's state when stopped inside it.
typedef enum {
    STEP_EXACT,          // the registers are the guest's
    STEP_OPAQUE,         // cannot fault, and is no place to stop
    STEP_BOOKKEEPING,    // opaque; makes the block's addition and bumps its counter
    STEP_REPEAT,         // exact, with its iterations counted in advance
    STEP_SPILLED,        // the scratch register is in gate_spill
    STEP_BORROWED,       // the instruction's borrowable register is in gate_spill
    STEP_PUSHED,         // a return address has been pushed
    STEP_PUSHED_SPILLED, // both
} StepKind;

typedef struct {
    uint8_t host_length;
    uint8_t guest_length : 5; // on the last step of each instruction; otherwise 0
    uint8_t kind : 3;
} Step;

// Host addresses fit 32 bits.
typedef struct {
    uint64_t address;
    uint32_t entries[ENTRY_KINDS]; // 0 until needed, but for the body
    Pending pending;
    Pending addition; // what its bookkeeping adds to the totals
    uint32_t first_step;
    uint32_t next_in_bucket;
    uint32_t watch : 24;      // its WatchedRun, if its code may change
    uint32_t call_length : 8; // of the host call that ends at ENTRY_RETURN, if others may use it
    uint16_t step_count;
    uint8_t direct_offset; // how far into ENTRY_CALL a direct call enters, with nothing spilled
    uint8_t folded : 2;    // instructions of a PLT stub that run as part of its last one
    bool follows_direct_call : 1;
    bool is_published : 1;
    bool is_leaf : 1;  // a copy, which follows the block of its call
    bool requests : 1; // before its first instruction
} Block;

typedef enum {
    EXIT_BRANCH,  // to be linked; `patch` is an offset in a conditional jump
    EXIT_JUMP,    // the same in a jump, which has room after it for an addition
    EXIT_CALL,    // the same in a call
    EXIT_MISSED,  // an indirect branch whose target has no entry; `pending` is the EntryKind
    EXIT_PROBE,   // the probe's own question; `patch` is where to go on
    EXIT_RESUME,  // to go on at `target`, whatever is there
    EXIT_FAULT,   // the instruction at `target` has raised the thread's fault
    EXIT_QUANTUM, // the thread has had its turn
    EXIT_CHANGED, // the block at `target` no longer matches its source
    EXIT_WINDOW,  // requests are to be made at `target`; `patch` is where to go on
    EXIT_EMULATE, // plus the Kind of the instruction that ends at `target`; `patch` is its length
} ExitKind;

typedef struct {
    uint8_t stub[EXIT_STUB_BYTES];
    uint8_t kind;
    Pending pending;
    uint32_t patch;
    uint64_t target;
} Exit;

enum { CACHE_MAX_BLOCKS = 1 << 21 };

void cache_init(void);

// Forgets all translations. No thread keeps a host address while it is in the engine.
void cache_flush(void);

// Flushes, and says so, if another run might not fit.
bool cache_make_room(void);

// The arrays that hold the translations, for a snapshot. After a flush, another process's may be
// put in their room, which is NULL if they do not fit, and then adopted.
enum { CACHE_CODE, CACHE_EXITS, CACHE_BLOCKS, CACHE_STEPS, CACHE_PARTS };
Bytes cache_part(size_t part);
void *cache_room(size_t part, size_t size);
void cache_adopt(const uint64_t sizes[CACHE_PARTS]);

Block *cache_find(uint64_t address);
// Says that the address will soon be looked for, and its code perhaps read.
void cache_prefetch(uint64_t address);
bool cache_has_code_at(uint64_t host_address);
Block *cache_find_by_host(uint64_t host_address);

// Blocks are made in the order of their code. A block can be found once it is published.
Block *cache_new_block(uint64_t address);
void cache_publish(Block *block);
void cache_withdraw(Block *block);

size_t cache_block_count(void);
Block *cache_block(size_t index);
size_t cache_block_index(const Block *block);

// Ends a step of `block`, the latest to be begun, at the cursor.
void cache_begin_block(Block *block);
void cache_end_step(Block *block, StepKind kind, unsigned guest_length);
void cache_end_step_at(Block *block, StepKind kind, unsigned guest_length, const uint8_t *end);
const Step *cache_steps(const Block *block);

Exit *cache_new_exit(unsigned kind, uint64_t target, Pending pending);
const uint64_t *cache_new_constant(uint64_t value);

// Lets indirect branches reach the block's present entries without a miss.
void cache_offer_entries(const Block *block);
