// sorter ROUNDS: work that is proportional to ROUNDS, for timing.
#include <stdint.h>
#include <stdlib.h>

enum { VALUE_COUNT = 512 };

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    static uint32_t values[VALUE_COUNT];
    uint64_t state = 1;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--) {
        for (size_t i = 0; i < VALUE_COUNT; i++) {
            state = state * 6364136223846793005U + 1;
            values[i] = state >> 32;
        }
        qsort(values, VALUE_COUNT, sizeof *values, ascending);
    }
    return values[0] > values[1];
}
