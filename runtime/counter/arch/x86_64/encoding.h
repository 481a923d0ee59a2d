// Putting x86-64 instructions at emit_cursor. The scratch register is rcx, and the probe's is r11.
#pragma once

#include "arch/emit.h"

enum { REX_W = 0x48, REX_R = 0x44, REX_X = 0x42, REX_B = 0x41 };
enum { OPCODE_ADD = 0x01, OPCODE_STORE = 0x89, OPCODE_LOAD = 0x8b, OPCODE_LEA = 0x8d };

enum { OPCODE_SHORT_BRANCH = 0x70, OPCODE_JRCXZ = 0xe3, OPCODE_SHORT_JUMP = 0xeb };
enum { CONDITION_EQUAL = 4, CONDITION_NOT_EQUAL = 5 };

extern bool encoding_has_probe, encoding_restores_probe;
// With a probe: whether an instruction has been translated that can set the direction flag. Reading
// that flag takes longer than most of the model's work.
extern bool encoding_may_set_direction;

#define EMIT(...) put_bytes((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void put_bytes(const void *bytes, size_t size)
{
    uint8_t *cursor = emit_cursor;
    __builtin_memcpy(cursor, bytes, size);
    emit_cursor = cursor + size;
}

static inline void put_int32(int32_t value)
{
    put_bytes(&value, sizeof value);
}

static inline bool fits_int8(int64_t value)
{
    return value == (int8_t)value;
}

static inline bool within_reach(uint64_t address)
{
    return address < 2 * GIBIBYTE;
}

// `following` is the size of the immediate after it.
static inline void put_offset(const void *target, size_t following)
{
    put_int32((uint64_t)target - ((uint64_t)emit_cursor + 4 + following));
}

static inline void put_with_memory(uint8_t opcode, Register name, const void *memory)
{
    EMIT(REX_W | (name & 8 ? REX_R : 0), opcode, (name & 7) << 3 | 5);
    put_offset(memory, 0);
}

static inline void put_constant(Register name, uint64_t value)
{
    EMIT(REX_W, 0xb8 + name);
    put_bytes(&value, sizeof value);
}

static inline void put_amount(int32_t amount)
{
    if (fits_int8(amount))
        EMIT(amount);
    else
        put_int32(amount);
}

// The operand is `offset` past r11.
static inline void put_with_probe(uint8_t rex, uint8_t opcode, Register name, int32_t offset)
{
    EMIT(rex | REX_B | (name & 8 ? REX_R : 0), opcode,
         (fits_int8(offset) ? 0x40 : 0x80) | (name & 7) << 3 | (R11 & 7));
    put_amount(offset);
}

static inline void put_with_memory32(uint8_t opcode, Register name, const void *memory)
{
    EMIT(opcode, name << 3 | 5);
    put_offset(memory, 0);
}

// A short jump over what is emitted until land_skip().
static inline uint8_t *put_skip(uint8_t opcode)
{
    EMIT(opcode, 0);
    return emit_cursor;
}

static inline void land_skip(uint8_t *skip)
{
    skip[-1] = emit_cursor - skip;
}
