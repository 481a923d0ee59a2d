// The system calls that change the guest's address space. The engine chooses every address, so
// that the layout is the same in each run and code lies within reach of its translation.
#pragma once

#include "linux/thread.h"

long mapping_map(uint64_t address, uint64_t size, int protection, int flags, int descriptor,
                 uint64_t offset);

long mapping_syscall_map(Thread *thread, Syscall *call);
long mapping_syscall_unmap(Thread *thread, Syscall *call);
long mapping_protect(Thread *thread, Syscall *call);
long mapping_remap(Thread *thread, Syscall *call);
long mapping_advise(Thread *thread, Syscall *call);
long mapping_set_break(Thread *thread, Syscall *call);
long mapping_attach(Thread *thread, Syscall *call);
long mapping_detach(Thread *thread, Syscall *call);

// Where a mapping would go: with the code if it is `near` and fits there. 0 if nowhere.
uint64_t mapping_choose_address(uint64_t hint, uint64_t size, bool near);

// Maps the first thread's stack, which ends at LAYOUT_STACK_END.
void mapping_create_stack(uint64_t size, bool executable);
