// What the translator needs to know about an instruction.
#pragma once

#include "gate.h"

typedef enum {
    KIND_PLAIN,   // copied as it is
    KIND_NOTHING, // counted and dropped
    KIND_ROTATE,  // plain, unless it begins a client request
    KIND_PAUSE,
    KIND_REPEAT,       // rep movs, stos and lods
    KIND_REPEAT_WHILE, // repe and repne, cmps and scas
    // These end a block.
    KIND_BRANCH,
    KIND_LOOP, // loop, loope, loopne and jrcxz, which have only a short form
    KIND_CALL,
    KIND_CALL_INDIRECT,
    // These end a run too.
    KIND_JUMP,
    KIND_JUMP_INDIRECT,
    KIND_RETURN,
    KIND_ALWAYS_FAULTS,
    // The engine carries these out.
    KIND_SYSCALL,
    KIND_CPUID,
    KIND_XGETBV,
    KIND_RDTSC,
    KIND_RDTSCP,
    KIND_RDRAND,
    KIND_BREAKPOINT,
    KIND_CLIENT_REQUEST,
    KIND_YIELD,
    // These cannot be translated.
    KIND_USES_GS,
    KIND_UNSUPPORTED,
    KIND_INVALID,
    KIND_CUT_SHORT,
} Kind;

enum { LONGEST_INSTRUCTION = 15 };

// The six status flags, as a set in a byte.
enum { STATUS_ALL = 0xd7 };

// Everything but the values of the displacement and the immediates, on which none of it depends.
typedef struct {
    uint8_t length;
    uint8_t kind;
    uint8_t status_read;
    uint8_t status_written; // whatever the operands are
    uint8_t modrm_offset;
    uint8_t borrowable : 3; // if it is rip-relative, a Register that it does not use
    bool rip_relative : 1;
    bool writes_memory : 1;
    bool loads_sp : 1;
    bool uses_rcx : 1;
    bool short_offset : 1; // of a direct branch, which ends the instruction
    // If it is rip-relative: clearing the B bit, which extends modrm's register, is `bytes[offset]
    // ^= mask`.
    uint8_t extension_mask;
    uint8_t extension_offset : 4;
    bool uses_r11 : 1;
    bool writes_r11 : 1;
    bool uses_sp : 1;
    uint8_t unused : 1; // so that equal shapes have equal bytes
} Shape;

// `used` has a bit for each Register.
static inline void decode_note_registers(Shape *shape, unsigned used)
{
    shape->loads_sp &= !(used >> RBP & 1); // that only ends a frame
    shape->uses_sp |= used >> RSP & 1;
    shape->uses_rcx |= used >> RCX & 1;
    shape->uses_r11 |= used >> R11 & 1;
}

// Reads no byte at or past `limit`.
Shape decode(uint64_t address, uint64_t limit);

static inline uint64_t decode_branch_target(uint64_t address, Shape shape)
{
    const uint8_t *end = (const uint8_t *)address + shape.length;
    return (uint64_t)end + (shape.short_offset ? (int8_t)end[-1] : load_int32(end - 4));
}

static inline uint64_t decode_rip_operand(uint64_t address, Shape shape)
{
    return address + shape.length + load_int32((const uint8_t *)address + shape.modrm_offset + 1);
}
