// Marks its regions with Valgrind's own macros. With an argument, it never asks for counting to
// start.
#include <valgrind/callgrind.h>

static void spin(int steps)
{
    for (int i = 0; i < steps; i++)
        __asm__ volatile("");
}

int main(int argc, char **argv)
{
    (void)argv;
    spin(100000);
    if (argc == 1)
        CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
    spin(1000);
    CALLGRIND_DUMP_STATS_AT("short");
    spin(100000);
    CALLGRIND_ZERO_STATS;
    spin(2000);
    CALLGRIND_DUMP_STATS;
    return 0;
}
