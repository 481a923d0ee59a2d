// Names regions with Callgrind's own macros, and starts processes inside and outside them.
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static volatile int sink;

__attribute__((noinline)) static void work(void)
{
    for (int i = 0; i < 200000; i++)
        sink++;
}

static void in_child(const char *program)
{
    if (fork() == 0) {
        if (program)
            execl(program, program, "child", NULL);
        work();
        _exit(0);
    }
    wait(NULL);
}

static void region(const char *name, int children, const char *program)
{
    in_child(program);
    CALLGRIND_ZERO_STATS;
    CALLGRIND_START_INSTRUMENTATION;
    work();
    for (int i = 0; i < children; i++)
        in_child(program);
    CALLGRIND_STOP_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT(name);
}

int main(int argc, char **argv)
{
    work();
    if (argc > 1)
        return 0;
    region("forks", 2, NULL);
    region("alone", 0, NULL);
    region("execs", 1, argv[0]);
    return 0;
}
