#include "arch/x86_64/repeat.h"

#include "arch/x86_64/cpu.h"
#include "linux/options.h"

// One round of glibc's loops moves four vectors.
enum { VECTORS_PER_ROUND = 4, COPY_ROUND_INSTRUCTIONS = 12, FILL_ROUND_INSTRUCTIONS = 7 };
enum { OPCODE_MOVS = 0xa4, PREFIX_16_BITS = 0x66, REX_W = 0x48 };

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

uint32_t repeat_weight(uint64_t address, Shape shape)
{
    if (options.callgrind_rep)
        return 1 << REPEAT_WEIGHT_SHIFT;
    const uint8_t *bytes = (const uint8_t *)address, *opcode = bytes + shape.length - 1;
    uint32_t round =
        (*opcode & ~1) == OPCODE_MOVS ? COPY_ROUND_INSTRUCTIONS : FILL_ROUND_INSTRUCTIONS;
    return (round * element_bytes(bytes, opcode) << REPEAT_WEIGHT_SHIFT) /
           (VECTORS_PER_ROUND * cpu_string_vector_bytes());
}
