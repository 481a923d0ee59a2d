// Writes the source of the table that decode_table.h describes. It runs as the engine is built.
#include <stdio.h>
#include <stdlib.h>

#include "decode_table.h"
#include "describe.h"

enum { POOL_CAPACITY = TABLE_NO_MODRM, POOL_BUCKETS = 2 * POOL_CAPACITY };

// Numbers items of one size, equal ones alike. Number 0 is all zeros.
typedef struct {
    size_t size, count;
    char *items;
    uint16_t buckets[POOL_BUCKETS];
} Pool;

// The bytes up to an opcode, inclusive.
typedef struct {
    uint8_t prefix, rex; // 0 for none
    unsigned opcode;     // from 256 on in the 0f map
} Opening;

static uint16_t opcodes[TABLE_PREFIXES][TABLE_REX_FORMS][TABLE_OPCODES];
static Pool rows = {TABLE_ROW_CELLS * sizeof(uint16_t)};
static Pool cells = {TABLE_CELL_SLOTS * sizeof(uint16_t)};
static Pool shapes = {sizeof(Shape)};

static uint16_t intern(Pool *pool, const void *item)
{
    if (!pool->count++)
        pool->items = calloc(POOL_CAPACITY, pool->size);
    if (!pool->items || pool->count == POOL_CAPACITY)
        abort();
    uint32_t hash = 0;
    for (size_t i = 0; i < pool->size; i++)
        hash = hash * 16777619 ^ ((const uint8_t *)item)[i];
    uint16_t *bucket = &pool->buckets[hash % POOL_BUCKETS];
    for (; *bucket; bucket = &pool->buckets[++hash % POOL_BUCKETS]) {
        if (memcmp(pool->items + (*bucket - 1) * pool->size, item, pool->size) == 0) {
            pool->count--;
            return *bucket - 1;
        }
    }
    memcpy(pool->items + (pool->count - 1) * pool->size, item, pool->size);
    *bucket = pool->count;
    return *bucket - 1;
}

// The shape is empty unless the opcode is where the opening puts it.
static Description ask(Opening opening, unsigned rex_bits, uint8_t modrm, uint8_t sib)
{
    uint8_t bytes[LONGEST_INSTRUCTION] = {0}, *next = bytes;
    if (opening.prefix)
        *next++ = opening.prefix;
    if (opening.rex)
        *next++ = opening.rex | rex_bits;
    if (opening.opcode >> 8)
        *next++ = OPCODE_ESCAPE;
    next[0] = opening.opcode;
    next[1] = modrm;
    next[2] = sib;
    Description description = describe(bytes, sizeof bytes);
    return description.opcode_offset == next - bytes ? description : (Description){0};
}

// A few instructions take only some operands in memory, or read modrm in a way of their own.
static uint16_t memory_shape(Opening opening, unsigned reg)
{
    static const uint8_t SAMPLES[][2] = {{0x01}, {0x44, 0x0d}, {0x04, 0x25}};
    Shape shape = ask(opening, 0, reg << 3 | RM_RIP, 0).shape;
    for (size_t i = 0; i < COUNT_OF(SAMPLES) && shape.length; i++) {
        const uint8_t operand[] = {SAMPLES[i][0] | reg << 3, SAMPLES[i][1]};
        Shape derived = decode_table_address(shape, operand, opening.rex);
        Shape true_shape = ask(opening, 0, operand[0], operand[1]).shape;
        if (memcmp(&derived, &true_shape, sizeof derived) != 0)
            return 0;
    }
    return intern(&shapes, &shape);
}

static uint16_t make_cell(Opening opening, unsigned reg, bool has_modrm)
{
    uint16_t cell[TABLE_CELL_SLOTS] = {0};
    for (unsigned rm = 0; rm < (opening.rex ? 16 : 8); rm += has_modrm ? 1 : 8) {
        Shape shape = ask(opening, rm >> 3, MOD_REGISTER << 6 | reg << 3 | (rm & 7), 0).shape;
        cell[rm] = intern(&shapes, &shape);
    }
    cell[TABLE_MEMORY_SLOT] = has_modrm ? memory_shape(opening, reg) : 0;
    return intern(&cells, cell);
}

static uint16_t make_row(Opening opening)
{
    Description first = ask(opening, 0, 0, 0);
    if (first.shape.length && !first.has_modrm)
        return TABLE_NO_MODRM | make_cell(opening, 0, false);
    uint16_t row[TABLE_ROW_CELLS];
    for (unsigned reg = 0; reg < TABLE_ROW_CELLS; reg++)
        row[reg] = make_cell(opening, reg, true);
    return intern(&rows, row);
}

static void fill(uint8_t prefix)
{
    for (unsigned form = 0; form < TABLE_REX_FORMS; form++)
        for (unsigned opcode = 0; opcode < TABLE_OPCODES; opcode++)
            opcodes[TABLE_PREFIX_NUMBERS[prefix]][form][opcode] =
                make_row((Opening){prefix, form ? REX_FIRST | (form - 1) << 2 : 0, opcode});
}

static void print_array(const char *declaration, const void *items, size_t bytes, size_t size)
{
    printf("static const %s = {", declaration);
    for (size_t at = 0; at < bytes; at += size) {
        uint64_t value = 0;
        memcpy(&value, (const char *)items + at, size);
        printf("%s%#lx,", at % 32 ? "" : "\n", value);
    }
    puts("};");
}

int main(void)
{
    static const char ZEROS[TABLE_CELL_SLOTS * sizeof(uint16_t)];
    intern(&rows, ZEROS);
    intern(&cells, ZEROS);
    intern(&shapes, ZEROS);
    for (unsigned prefix = 0; prefix < COUNT_OF(TABLE_PREFIX_NUMBERS); prefix++)
        if (prefix == 0 || TABLE_PREFIX_NUMBERS[prefix])
            fill(prefix);

    puts("#include \"decode_table.h\"");
    puts("#pragma GCC diagnostic ignored \"-Wmissing-braces\"");
    print_array("uint16_t OPCODES[][TABLE_REX_FORMS][TABLE_OPCODES]", opcodes, sizeof opcodes, 2);
    print_array("uint16_t ROWS[][TABLE_ROW_CELLS]", rows.items, rows.count * rows.size, 2);
    print_array("uint16_t CELLS[][TABLE_CELL_SLOTS]", cells.items, cells.count * cells.size, 2);
    print_array("uint64_t SHAPES[]", shapes.items, shapes.count * shapes.size, shapes.size);
    puts("const DecodeTable DECODE_TABLE = {OPCODES, ROWS, CELLS, SHAPES};");
    return fflush(stdout) != 0;
}
