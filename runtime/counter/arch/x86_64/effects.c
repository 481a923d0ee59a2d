// Zydis is asked once for each sequence of prefixes, opcode, modrm and SIB.
#include "arch/effects.h"

#include "classify.h"
#include "decode_table.h"

enum { KNOWN_BITS = 15 };

typedef struct {
    uint64_t key;
    Effects effects;
} Known;

typedef struct {
    const uint8_t *bytes;
    size_t length;
    Effects *answer;
} Question;

// Entries lie in the order of their first use, so a short process touches few pages.
static Known *known;
static uint16_t indexes[1 << KNOWN_BITS];
static size_t known_count = 1;

void effects_init(void)
{
    known = host_reserve((COUNT_OF(indexes) + 1) * sizeof *known, PAGE_BYTES);
}

static void ask_zydis(void *argument)
{
    const Question *question = argument;
    *question->answer = classify(question->bytes, question->length);
}

static bool precedes_opcode(uint8_t byte)
{
    return (byte & 0xf0) == REX_FIRST || (byte & 0xfc) == 0x64 || (byte & 0xe7) == 0x26 ||
           byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
}

static size_t key_length(const uint8_t *bytes, Shape shape)
{
    if (shape.modrm_offset) {
        uint8_t modrm = bytes[shape.modrm_offset];
        return shape.modrm_offset + 1 + (modrm >> 6 != MOD_REGISTER && (modrm & 7) == RM_SIB);
    }
    size_t length = 0;
    while (precedes_opcode(bytes[length]))
        length++;
    return length + 1 + (bytes[length] == OPCODE_ESCAPE);
}

Effects effects_of(uint64_t address, Shape shape)
{
    const uint8_t *bytes = (const uint8_t *)address;
    uint64_t key = 1;
    for (size_t i = 0, length = key_length(bytes, shape); i < length; i++)
        key = (key << 8 | key >> 56) ^ bytes[i];
    uint16_t *index = &indexes[key * 0x9e3779b97f4a7c15 >> (64 - KNOWN_BITS)];
    if (!*index)
        *index = known_count++;
    Known *entry = &known[*index];
    if (entry->key != key) {
        entry->key = key;
        host_call_library(ask_zydis, &(Question){bytes, shape.length, &entry->effects});
    }
    return entry->effects;
}

Operand effects_operand(const Effects *effects, uint64_t address, Shape shape)
{
    const uint8_t *at = (const uint8_t *)address + effects->displacement_offset;
    Operand operand = {effects->base, effects->index, effects->scale_shift};
    if (shape.rip_relative)
        operand.displacement = decode_rip_operand(address, shape);
    else if (effects->displacement_bytes == 1)
        operand.displacement = (int8_t)*at * effects->displacement_unit;
    else if (effects->displacement_bytes)
        operand.displacement = load_int32(at);
    return operand;
}
