// Spends its time in three functions, one of them inlined and one under the C library.
// Usage: shares MILLIONS_OF_STEPS [thread|child|signal]
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef MEDIUM_WEIGHT
#define MEDIUM_WEIGHT 3
#endif

#define SPIN(steps)                                                                                \
    for (uint64_t step = 0, state = 1; step < (steps); step++) {                                   \
        state = state * state + 12345;                                                             \
        __asm__ volatile("" : "+r"(state));                                                        \
    }

enum { ROUNDS_PER_MILLION = 10, STEPS_PER_WEIGHT = 10000 };

static long rounds;

__attribute__((noinline)) static void heavy(void)
{
    SPIN(5 * STEPS_PER_WEIGHT)
}

__attribute__((always_inline)) static inline void medium(void)
{
    SPIN(MEDIUM_WEIGHT * STEPS_PER_WEIGHT)
}

static int light(const void *left, const void *right)
{
    SPIN(2 * STEPS_PER_WEIGHT)
    return *(const int *)left - *(const int *)right;
}

__attribute__((noinline)) static void *work(void *result)
{
    for (long round = 0; round < rounds; round++) {
        int pair[] = {2, 1};
        heavy();
        medium();
        qsort(pair, 2, sizeof *pair, light);
    }
    return result;
}

static void on_signal(int number)
{
    work(&number);
}

int main(int argc, char **argv)
{
    const char *place = argc > 2 ? argv[2] : "";
    pthread_t thread;
    rounds = atol(argv[1]) * ROUNDS_PER_MILLION;
    if (strcmp(place, "thread") == 0)
        return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
    if (strcmp(place, "signal") == 0)
        return sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL) ||
               raise(SIGUSR1);
    if (strcmp(place, "child") == 0 && fork() > 0)
        return wait(NULL) < 0;
    return work(NULL) != NULL;
}
