// The system calls that change the guest's address space. The engine chooses every address, so
// that the layout is the same in each run and code lies within reach of its translation.
#pragma once

#include "core/host.h"

long mapping_map(uint64_t address, uint64_t size, int protection, int flags, int descriptor,
                 uint64_t offset);
long mapping_unmap(uint64_t address, uint64_t size);
long mapping_protect(uint64_t address, uint64_t size, int protection);
long mapping_remap(uint64_t address, uint64_t size, uint64_t new_size, int flags,
                   uint64_t new_address);
long mapping_advise(uint64_t address, uint64_t size, int advice);
long mapping_set_break(uint64_t address);
long mapping_attach(int segment, uint64_t address, int flags);
long mapping_detach(uint64_t address);

// Where a mapping would go: with the code if it is `near` and fits there. 0 if nowhere.
uint64_t mapping_choose_address(uint64_t hint, uint64_t size, bool near);

// Maps the first thread's stack, which ends at LAYOUT_STACK_END.
void mapping_create_stack(uint64_t size, bool executable);
