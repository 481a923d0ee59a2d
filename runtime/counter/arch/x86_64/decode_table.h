// The shapes of common instructions: those of the one-byte and 0f maps, after at most one common
// prefix and a REX. Every process would otherwise begin by asking Zydis thousands of questions.
//
// make_decode_table.c asks them once, as the engine is built. An opcode leads to a row, modrm's reg
// field to a cell of that row, and its rm field to a shape in the cell. One shape, the rip-relative
// one, stands for all operands in memory. Equal rows, cells and shapes are stored once, and number
// 0 of each stands for what is not in the table.
#pragma once

#include "decode.h"

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX_FIRST = 0x40, OPCODE_ESCAPE = 0x0f };
enum { MOD_REGISTER = 3, RM_SIB = 4, RM_RIP = 5, SIB_NO_BASE = 5, SIB_NO_INDEX = 4 };

enum {
    TABLE_PREFIXES = 5,  // none, and those below
    TABLE_REX_FORMS = 5, // none, and each setting of W and R
    TABLE_OPCODES = 512,
    TABLE_ROW_CELLS = 8,
    TABLE_MEMORY_SLOT = 16, // after one for each register
    TABLE_CELL_SLOTS,
    // Marks an opcode without modrm. It has only a cell, whose slot is 8 with REX.B and else 0.
    TABLE_NO_MODRM = 0x8000,
};

static const uint8_t TABLE_PREFIX_NUMBERS[256] = {[0x66] = 1, [0xf2] = 2, [0xf3] = 3, [0x64] = 4};

typedef struct {
    const uint16_t (*opcodes)[TABLE_REX_FORMS][TABLE_OPCODES];
    const uint16_t (*rows)[TABLE_ROW_CELLS];
    const uint16_t (*cells)[TABLE_CELL_SLOTS];
    const uint64_t *shapes;
} DecodeTable;

_Static_assert(sizeof(Shape) == sizeof(uint64_t), "the table holds shapes as words");

extern const DecodeTable DECODE_TABLE;

static inline Shape decode_table_shape(const DecodeTable *table, unsigned cell, unsigned slot)
{
    Shape shape;
    __builtin_memcpy(&shape, &table->shapes[table->cells[cell][slot]], sizeof shape);
    return shape;
}

// Turns the rip-relative `shape` into that of the operand in memory which starts at `modrm`.
static inline Shape decode_table_address(Shape shape, const uint8_t *modrm, unsigned rex)
{
    unsigned mod = *modrm >> 6, base = *modrm & 7, used = 0;
    if (mod == 0 && base == RM_RIP) {
        shape.extension_mask = shape.rip_relative ? rex & REX_B : 0;
        return shape;
    }
    int bytes = mod == 2 ? 4 : mod;
    if (base == RM_SIB) {
        unsigned index = (modrm[1] >> 3 & 7) | (rex & REX_X) << 2;
        used = index == SIB_NO_INDEX ? 0 : 1 << index;
        base = modrm[1] & 7;
        bytes++;
    }
    if (mod == 0 && base == SIB_NO_BASE)
        bytes += 4;
    else
        used |= 1 << (base | (rex & REX_B) << 3);
    shape.length += bytes - 4;
    // An operand that is never computed, as that of a nop, does not count as rip-relative either.
    if (shape.rip_relative)
        decode_note_registers(&shape, used);
    shape.rip_relative = false;
    shape.borrowable = shape.extension_offset = 0;
    return shape;
}

// Its length is 0 if the table does not have it. LONGEST_INSTRUCTION bytes must be readable.
static inline Shape decode_table_find(const DecodeTable *table, const uint8_t *bytes)
{
    unsigned prefix = TABLE_PREFIX_NUMBERS[*bytes];
    bytes += prefix != 0;
    bool has_rex = (*bytes & 0xf0) == REX_FIRST;
    unsigned rex = has_rex ? *bytes : 0;
    bytes += has_rex;
    bool escaped = *bytes == OPCODE_ESCAPE;
    bytes += escaped;
    unsigned row = table->opcodes[prefix][has_rex + (rex >> 2 & 3)][escaped << 8 | *bytes++];
    unsigned high = (rex & REX_B) << 3;
    if (row & TABLE_NO_MODRM)
        return decode_table_shape(table, row - TABLE_NO_MODRM, high);
    unsigned cell = table->rows[row][*bytes >> 3 & 7];
    if (*bytes >> 6 == MOD_REGISTER)
        return decode_table_shape(table, cell, (*bytes & 7) | high);
    Shape shape = decode_table_shape(table, cell, TABLE_MEMORY_SLOT);
    return shape.length ? decode_table_address(shape, bytes, rex) : shape;
}
