// Steps from a frame to its caller by a binary's call frame information, which libdw decodes once
// for each address.
#pragma once

#include "symbol/module.h"

enum { MAX_REGISTERS = 33 };

// Indexed by DWARF register number.
typedef struct {
    uint64_t values[MAX_REGISTERS];
    uint64_t known; // a bit for each
    uint64_t pc;
    bool is_interrupted; // `pc` is the next instruction to run, not a return address
} Registers;

// A copy of the top of a stack.
typedef struct {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
} StackCopy;

bool stack_copy_read(const StackCopy *stack, uint64_t address, uint64_t *value);

typedef enum {
    UNWIND_STEPPED,
    UNWIND_OUTERMOST, // the frame has no caller
    UNWIND_NO_RULE,   // the table does not cover the address
    UNWIND_LOST,      // the rule needs a register or a part of the stack that is not at hand
} UnwindResult;

struct Elf;

// `debug` may be NULL. Both are borrowed.
UnwindTable *unwind_table_new(struct Elf *binary, struct Elf *debug);
void unwind_table_free(UnwindTable *table);

// Turns the registers of the frame at `elf_address` into its caller's, if it steps.
UnwindResult unwind_table_step(UnwindTable *table, uint64_t elf_address, unsigned stack_pointer,
                               const StackCopy *stack, Registers *registers);
