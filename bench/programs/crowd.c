// Makes much of one thing for the counting engine to keep track of: `crowd WHAT NUMBER`.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

static void add_one(const char *what, int number)
{
    if (strcmp(what, "regions") == 0) {
        char name[32];
        CALLGRIND_START_INSTRUMENTATION;
        snprintf(name, sizeof name, "region %d", number);
        CALLGRIND_STOP_INSTRUMENTATION;
        CALLGRIND_DUMP_STATS_AT(name);
    } else if (strcmp(what, "processes") == 0) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
    } else if (strcmp(what, "threads") == 0) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, wait_for_ever, NULL) != 0)
            abort();
    } else if (mmap(NULL, 1, number % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0) == MAP_FAILED) {
        abort();
    }
}

int main(int argc, char **argv)
{
    for (int number = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0; number > 0; number--)
        add_one(argv[1], number);
    return 0;
}
