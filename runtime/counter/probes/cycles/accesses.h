// Which of a block's accesses to memory are checked, and where.
//
// The stack, thread-local variables, fixed addresses and the tables that indirect branches go
// through are taken to be in the cache. Accesses within a line's length of each other share a
// check, even past a branch. A check is much cheaper where the flags are dead, so it moves to such
// a place if its address is the same there.
#pragma once

#include "core/model.h"

typedef struct {
    const Run *run;
    Block *block;
    const Instruction *first;
    size_t count;
    // At the instruction that is being emitted: how many are pending, and whether a check has
    // overwritten the probe's register.
    int32_t lag;
    bool has_taken_probe;
    Effects effects[RUN_MAX_INSTRUCTIONS + 2];
    bool flags_are_dead[RUN_MAX_INSTRUCTIONS + 2]; // before each instruction
} BlockView;

void accesses_plan(BlockView *view);
// The checks that come before the instruction with that index. Says whether there are any.
bool accesses_emit(const BlockView *view, size_t index);
