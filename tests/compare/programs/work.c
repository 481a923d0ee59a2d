// Does STEPS steps for each unit given on its command line.
#include <stdlib.h>

#ifndef STEPS
#define STEPS 1000
#endif

static volatile unsigned sink;

__attribute__((noinline)) static void spin(long units)
{
    for (long i = 0; i < units * STEPS; i++)
        sink++;
}

int main(int argc, char **argv)
{
    spin(argc > 1 ? strtol(argv[1], NULL, 10) : 1000);
    return 0;
}
