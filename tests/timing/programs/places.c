// places FILE: works for a while, and appends the low bits of where its code and libc's lie. It
// fails if an object has lost the alignment that it asked for.
#include <gnu/libc-version.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { ALIGNMENT = 65536, LOW_BITS = (1 << 30) - 1, WORK_US = 6000 };

static _Alignas(ALIGNMENT) char aligned[1] = {1};

int main(int argc, char **argv)
{
    while (clock() < WORK_US)
        continue;
    FILE *file = fopen(argv[argc - 1], "a");
    fprintf(file, "%lx %lx\n", (uintptr_t)main & LOW_BITS,
            (uintptr_t)gnu_get_libc_version() & LOW_BITS);
    volatile uintptr_t address = (uintptr_t)aligned;
    return fclose(file) != 0 || address % ALIGNMENT != 0;
}
