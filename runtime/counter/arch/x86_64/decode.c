// Most instructions are found in the table of decode_table.h. Of the rest, Zydis decodes each
// distinct sequence of prefixes, opcode, modrm and SIB once, and a trie over those bytes keeps it.
#include "decode.h"

#include "decode_table.h"
#include "describe.h"

enum { LEAF = 0x8000, MAX_NODES = 8192, MAX_SHAPES = 0x8000 };

// An entry is 0, the index of a node, or LEAF and the index of a shape.
static uint16_t nodes[MAX_NODES][256];
static Shape shapes[MAX_SHAPES];
static size_t node_count = 1, shape_count;

typedef struct {
    const uint8_t *bytes;
    size_t available;
    Description answer;
} Question;

static void ask_zydis(void *argument)
{
    Question *question = argument;
    question->answer = describe(question->bytes, question->available);
}

static void remember(const uint8_t *key, size_t length, Shape shape)
{
    if (node_count + length > MAX_NODES || shape_count == MAX_SHAPES) {
        host_wipe(nodes, sizeof nodes);
        node_count = 1;
        shape_count = 0;
    }
    uint16_t *entry = &nodes[0][key[0]];
    for (size_t i = 1; i < length; i++) {
        if (!*entry)
            *entry = node_count++;
        entry = &nodes[*entry][key[i]];
    }
    *entry = LEAF | shape_count;
    shapes[shape_count++] = shape;
}

static __attribute__((noinline)) Shape decode_uncommon(const uint8_t *bytes, size_t available)
{
    if (available >= LONGEST_INSTRUCTION) {
        const uint8_t *next = bytes;
        size_t entry = 0;
        do
            entry = nodes[entry][*next++];
        while (entry && entry < LEAF);
        if (entry)
            return shapes[entry - LEAF];
    }
    Question question = {bytes, available};
    host_call_library(ask_zydis, &question);
    if (question.answer.key_length)
        remember(bytes, question.answer.key_length, question.answer.shape);
    return question.answer.shape;
}

Shape decode(uint64_t address, uint64_t limit)
{
    const uint8_t *bytes = (const uint8_t *)address;
    size_t available = limit - address;
    Shape shape =
        available >= LONGEST_INSTRUCTION ? decode_table_find(&DECODE_TABLE, bytes) : (Shape){0};
    return shape.length ? shape : decode_uncommon(bytes, available);
}
