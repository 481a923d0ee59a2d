// Holds the table of common instructions against Zydis: on the code in the file named, or else on
// seeded random bytes. Prints how many the table had, and of how many.
#include <stdio.h>
#include <stdlib.h>

#include "arch/x86_64/decode_table.h"
#include "arch/x86_64/describe.h"

enum { RANDOM_ROUNDS = 1500000 };

static long found, tried;

static size_t compare(const uint8_t *bytes)
{
    Shape quick = decode_table_find(&DECODE_TABLE, bytes);
    Shape slow = describe(bytes, LONGEST_INSTRUCTION).shape;
    tried++;
    found += quick.length != 0;
    if (quick.length && memcmp(&quick, &slow, sizeof quick) != 0) {
        for (size_t i = 0; i < LONGEST_INSTRUCTION; i++)
            fprintf(stderr, "%02x ", bytes[i]);
        exit(1);
    }
    return slow.length ?: 1;
}

static void compare_random(void)
{
    static const uint8_t PREFIXES[] = {0, 0, 0x66, 0xf2, 0xf3, 0x64};
    uint8_t bytes[LONGEST_INSTRUCTION] = {0};
    srandom(1);
    for (int round = 0; round < RANDOM_ROUNDS; round++) {
        uint8_t *next = bytes;
        *next = PREFIXES[random() % sizeof PREFIXES];
        next += *next != 0;
        if (random() % 4)
            *next++ = REX_FIRST | random() % 16;
        if (random() % 2)
            *next++ = OPCODE_ESCAPE;
        store_int32(next, random());
        compare(bytes);
    }
}

int main(int count, char **arguments)
{
    static uint8_t code[64 << 20];
    FILE *file = count > 1 ? fopen(arguments[1], "rb") : NULL;
    size_t size = file ? fread(code, 1, sizeof code - LONGEST_INSTRUCTION, file) : 0;
    for (size_t at = 0; at < size;)
        at += compare(code + at);
    if (count == 1)
        compare_random();
    printf("%ld %ld\n", found, tried);
    return file && fclose(file);
}
