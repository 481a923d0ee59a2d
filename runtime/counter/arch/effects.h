// What an instruction reads, writes and keeps busy, for the model of cycles.
#pragma once

#include "decode.h"

// Instructions that cost the same. Loads and stores come on top.
typedef enum {
    OPERATION_NOTHING,
    OPERATION_MOVE,
    OPERATION_SIMPLE,
    OPERATION_SHIFT, // also conditional moves and additions with carry
    OPERATION_COUNT_BITS,
    OPERATION_SCAN_BITS, // the older instructions for that, and shifts of two registers
    OPERATION_MULTIPLY,
    OPERATION_WIDE_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_WIDE_DIVIDE,
    OPERATION_VECTOR,
    OPERATION_SHUFFLE,
    OPERATION_CONVERT, // also moves between kinds of register
    OPERATION_FLOAT_ADD,
    OPERATION_VECTOR_MULTIPLY,
    OPERATION_FLOAT_DIVIDE,
    OPERATION_SQUARE_ROOT,
    OPERATION_FLOAT_REMAINDER,
    OPERATION_CIPHER,
    OPERATION_HASH_ROUND,
    OPERATION_COMPOUND, // gathers, string comparisons and others of about ten steps
    OPERATION_LOCKED,
    OPERATION_FENCE,
    OPERATION_MICROCODED,
    OPERATION_BRANCH,
    OPERATION_JUMP,
    OPERATION_COMPUTED_JUMP,
    OPERATION_CALL, // also returns
    OPERATIONS,
} Operation;

// Registers of all kinds, and the flags, are numbered below this.
enum { EFFECTS_REGISTERS = 64, NO_REGISTER = EFFECTS_REGISTERS - 1, EFFECTS_STACK_POINTER = 4 };

typedef struct {
    // A bit for each register, leaving out the stack pointer and those that only form the address.
    uint64_t reads, writes;
    uint8_t operation;
    // Of its explicit operand in memory.
    uint8_t base, index, scale_shift;
    uint8_t displacement_offset, displacement_bytes, displacement_unit;
    bool has_operand : 1;
    bool is_computed : 1; // the operand is neither on the stack, thread-local nor at a fixed place
    bool loads : 1, stores : 1, prefetches : 1;
    bool pushes : 1, pops : 1; // and is no call or return
    bool is_vector : 1;
} Effects;

// base + (index << scale_shift) + displacement
typedef struct {
    uint8_t base, index, scale_shift;
    int64_t displacement;
} Operand;

void effects_init(void);
Effects effects_of(uint64_t address, Shape shape);
Operand effects_operand(const Effects *effects, uint64_t address, Shape shape);

static inline uint64_t operand_registers(Operand operand)
{
    uint64_t both = UINT64_C(1) << operand.base | UINT64_C(1) << operand.index;
    return both & ~(UINT64_C(1) << NO_REGISTER);
}
