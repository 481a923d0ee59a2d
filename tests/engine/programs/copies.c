// Copies or fills each of the sizes given, as a part of its own.
#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

enum { LARGEST = 1 << 21 };

static _Alignas(4096) char from[LARGEST], to[LARGEST + 2048];

static void move(const char *how, size_t size)
{
    const char *source = from;
    char *target = to + 2048;
    if (how[0] == 'c')
        memcpy(target, source, size);
    else if (how[0] == 'f')
        memset(target, 1, size);
    else
        __asm__ volatile("rep movsq" : "+S"(source), "+D"(target), "+c"(size) : : "memory");
}

int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++) {
        size_t size = strtoul(arguments[i], NULL, 10);
        CALLGRIND_ZERO_STATS;
        move(arguments[1], size);
        CALLGRIND_DUMP_STATS;
    }
    return 0;
}
