// The code that comes before a block which is reached by a call or an indirect jump.
#pragma once

#include "arch/x86_64/run.h"
#include "probes/profile.h"

typedef struct {
    const uint8_t *start;
    const uint8_t *direct; // where a direct call enters
} Entry;

// For the address at which `run` starts, even if it is empty.
Entry entry_emit(const Run *run, EntryKind kind);

// How far past a direct entry its frame has been opened, when profiling without skipping.
size_t entry_frame_length(void);

// The function that starts at `address`, if one does and the call graph is wanted.
Spot *entry_function_at(uint64_t address);
