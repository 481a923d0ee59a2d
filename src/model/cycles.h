// What a profile of MODE_CYCLES holds.
//
// Its default column is METRIC_CYCLES. It also has a column for METRIC_INSTRUCTIONS and for each
// other metric of the mode, and one for each cause below. On every stack, the causes add up to the
// cycles.
#pragma once

#define COLUMN_INSTRUCTION_CYCLES "instruction_cycles" // running them with nothing to wait for
#define COLUMN_LATENCY_CYCLES "latency_cycles" // dependency chains, division and locked operations
#define COLUMN_BRANCH_CYCLES "branch_cycles"   // mispredictions
#define COLUMN_MEMORY_CYCLES "memory_cycles"   // cache misses
#define COLUMN_KERNEL_CYCLES "kernel_cycles"   // system calls and page faults

// A system call is a last frame of its own, under the code that made it: the function "sys_fsync"
// of this module. Only such frames have a cost in METRIC_SYSTEM_CALLS.
#define SYSTEM_CALL_MODULE "[syscall]"
#define SYSTEM_CALL_PREFIX "sys_"
