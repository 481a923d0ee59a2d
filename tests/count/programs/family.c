// Does a known amount of work in each way that a program can spread it: `family WAY`.
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) static void *work(void *unused)
{
    for (int i = 0; i < 200000; i++)
        sink++;
    return unused;
}

static void spread(const char *way, char **alone)
{
    pthread_t thread;
    pid_t child = 0;
    if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(way, "fork") == 0 && fork() == 0)
        _exit(work(NULL) != NULL);
    if (strcmp(way, "spawn") == 0)
        posix_spawn(&child, alone[0], NULL, NULL, alone, environ);
    if (strcmp(way, "exec") == 0)
        execv(alone[0], alone);
    wait(NULL);
}

int main(int argc, char **argv)
{
    work(NULL);
    if (argc > 1)
        spread(argv[1], (char *[]){argv[0], NULL});
    return 0;
}
