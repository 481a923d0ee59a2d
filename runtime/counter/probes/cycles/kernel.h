// What system calls cost, and what they do to the guest's pages. Waiting is not work, and is free.
#pragma once

#include "core/model.h"

void kernel_begin_call(uint64_t address, const Syscall *call);
void kernel_end_call(uint64_t address, const Syscall *call, long result);
