// With SLOWER, the inlined mix() does about 2% more work. Two files, because only then does
// Valgrind 3.19 give up on clang's debug information.
#include <stdio.h>

unsigned seed(void);

static volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned mix(unsigned hash, unsigned round)
{
#ifdef SLOWER
    if (round % 64 == 0)
        sink += hash / (round + 1) + hash % (round + 3);
#endif
    return (hash ^ round) * 16777619;
}

__attribute__((noinline)) static unsigned checksum(unsigned hash, unsigned round)
{
#pragma GCC unroll 1
    for (unsigned i = 0; i < 32; i++)
        sink += i;
    return mix(hash, round);
}

int main(void)
{
    unsigned hash = seed();
    for (unsigned round = 0; round < 20000; round++)
        hash = checksum(hash, round);
    printf("%u\n", hash);
    return 0;
}
