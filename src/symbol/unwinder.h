// Recovers a call stack from registers and a copy of the stack: by call frame information where a
// binary has it, and by frame pointers through generated code.
#pragma once

#include "symbol/address_space.h"
#include "symbol/unwind_table.h"

// The registers that unwinding needs on this architecture, as perf_event_attr.sample_regs_user
// wants them. 0 where it is not supported.
uint64_t unwinder_register_mask(void);

// `values` holds a 64-bit number for each bit of `mask`. False if they are not enough to unwind.
bool unwinder_load_registers(uint64_t mask, const uint8_t *values, Registers *registers);

// Appends a runtime address for each frame in a mapping, innermost first: that of the interrupted
// instruction, then one inside each call. `stack` was copied from the stack pointer upwards.
// Returns false if the copy ended before the stack did.
bool unwinder_walk(const AddressSpace *space, Registers registers, const uint8_t *stack,
                   size_t stack_size, GArray *addresses);
