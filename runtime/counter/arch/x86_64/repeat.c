// What repeated instructions count as.
//
// glibc copies and fills with a loop of vectors up to some size, and with `rep` beyond it. So
// `rep movs` and `rep stos` get the count of that loop, and one more byte never changes much.
#include "base/options.h"
#include "cpu.h"
#include "encoding.h"

enum { REPEAT_WEIGHT_SHIFT = 7 };
// One round of glibc's loops moves four vectors.
enum { VECTORS_PER_ROUND = 4, COPY_ROUND_INSTRUCTIONS = 12, FILL_ROUND_INSTRUCTIONS = 7 };
enum { OPCODE_MOVS = 0xa4, PREFIX_16_BITS = 0x66 };

static uint32_t element_bytes(const uint8_t *prefixes, const uint8_t *opcode)
{
    if (!(*opcode & 1))
        return 1;
    if ((opcode[-1] & 0xf8) == REX_W)
        return 8;
    while (prefixes < opcode && *prefixes != PREFIX_16_BITS)
        prefixes++;
    return prefixes < opcode ? 2 : 4;
}

// The count for one iteration, shifted left by REPEAT_WEIGHT_SHIFT.
static uint32_t repeat_weight(uint64_t address, Shape shape)
{
    if (options.callgrind_rep)
        return 1 << REPEAT_WEIGHT_SHIFT;
    const uint8_t *bytes = (const uint8_t *)address, *opcode = bytes + shape.length - 1;
    uint32_t round =
        (*opcode & ~1) == OPCODE_MOVS ? COPY_ROUND_INSTRUCTIONS : FILL_ROUND_INSTRUCTIONS;
    return (round * element_bytes(bytes, opcode) << REPEAT_WEIGHT_SHIFT) /
           (VECTORS_PER_ROUND * cpu_string_vector_bytes());
}

void emit_repeat_cost(uint64_t address, Shape shape, uint64_t *total, int32_t offset)
{
    put_with_memory(OPCODE_STORE, RAX, &gate_spill);
    put_with_memory(OPCODE_STORE, RDX, &gate_second_spill);
    EMIT(0x9f, 0x0f, 0x90, 0xc0); // lahf; seto %al
    EMIT(REX_W, 0x69, 0xd1);      // imul $weight, %rcx, %rdx
    put_int32(repeat_weight(address, shape));
    EMIT(REX_W, 0xc1, 0xea, REPEAT_WEIGHT_SHIFT); // shr $REPEAT_WEIGHT_SHIFT, %rdx
    put_with_memory(OPCODE_ADD, RDX, total);
    if (offset)
        put_with_probe(REX_W, OPCODE_ADD, RDX, offset);
    EMIT(0x04, 0x7f, 0x9e); // add $127, %al; sahf
    put_with_memory(OPCODE_LOAD, RDX, &gate_second_spill);
    put_with_memory(OPCODE_LOAD, RAX, &gate_spill);
}

uint64_t emit_unrun_repeat_cost(const Registers *registers, uint64_t address, Shape shape)
{
    return registers->rcx * repeat_weight(address, shape) >> REPEAT_WEIGHT_SHIFT;
}

// As in Callgrind, each iteration counts, and so does the test that finds rcx at zero.
const uint8_t *emit_repeat_while(uint64_t address, Shape shape, uint64_t *total, int32_t offset)
{
    enum { PREFIX_REPNE = 0xf2, PREFIX_REPE = 0xf3 };
    const uint8_t *top = emit_cursor, *bytes = (const uint8_t *)address;
    uint8_t *exhausted = put_skip(OPCODE_JRCXZ);
    bool while_equal = true;
    for (size_t i = 0; i < shape.length; i++) {
        if (bytes[i] == PREFIX_REPNE || bytes[i] == PREFIX_REPE)
            while_equal = bytes[i] == PREFIX_REPE;
        else
            EMIT(bytes[i]);
    }
    const uint8_t *compared = emit_cursor;
    EMIT(REX_W, OPCODE_LEA, 0x49, 0xff); // lea -1(%rcx), %rcx
    uint8_t *decided =
        put_skip(OPCODE_SHORT_BRANCH + (while_equal ? CONDITION_NOT_EQUAL : CONDITION_EQUAL));
    emit_add(total, 1, FREE_NOTHING);
    if (offset)
        emit_probe_increment(offset, FREE_NOTHING);
    emit_final_jump(ALWAYS, top);
    land_skip(exhausted);
    land_skip(decided);
    return compared;
}
