// Choosing what to translate at once: a run of instructions that fall through to each other, in
// the order the compiler laid them out, divided into blocks.
#pragma once

#include "arch/arch.h"
#include "core/cache.h"
#include "core/memory.h"

enum { RUN_MAX_INSTRUCTIONS = 200, RUN_OUTSIDE = -1 };

typedef struct {
    uint64_t address;
    uint64_t target; // of a direct branch; or the GOT slot that a folded PLT stub jumps through
    Shape shape;
    int16_t target_index; // in the run, or RUN_OUTSIDE
    uint8_t folded;
    bool starts_block;
    bool calls_leaf : 1; // which is copied after it
    bool is_in_leaf : 1;
    bool shares_call; // with an earlier translation, and so ends the run
} Instruction;

typedef struct {
    CodeSpan span;
    // The code that cannot change without this run being discarded.
    uint64_t trusted_start, trusted_end;
    int count;
    // After the last is one that holds only the address where the run ends.
    Instruction instructions[RUN_MAX_INSTRUCTIONS + 2];
} Run;

// The run is empty where the first instruction cannot be translated, or is already and is not
// worth a second copy. With `threaded`, a pause gives way to other threads.
void run_plan(Run *run, uint64_t address, bool threaded);

// Whether the guest is sure to overwrite the status flags before reading them, from `address` on.
bool run_flags_are_dead(const Run *run, uint64_t address);

// The Kind of the instruction at `address`, for saying why it cannot be translated.
Kind run_first_kind(uint64_t address);

// For the unbound half of a PLT stub, the loader's function that it leads to. Otherwise 0.
uint64_t run_lazy_resolver(uint64_t address);
