// Benchmarks that have other threads and processes work for them.
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <tare.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 1000000, CHILD_US = 20000, LOW_BITS = (1 << 30) - 1 };

static void *spin(void *unused)
{
    for (volatile int step = 0; step < STEPS; step++)
        continue;
    return unused;
}

TARE_BENCHMARK(paused_helper)
{
    TARE_LOOP {
        tare_pause();
        pthread_t helper;
        pthread_create(&helper, NULL, spin, NULL);
        pthread_join(helper, NULL);
        tare_resume();
    }
}

TARE_BENCHMARK(child)
{
    TARE_LOOP {
        if (fork() == 0) {
            while (clock() < CHILD_US)
                continue;
            _exit(0);
        }
        wait(NULL);
    }
}

// Appends the low bits of where its code and libc's lie.
TARE_BENCHMARK(places)
{
    char path[4096];
    snprintf(path, sizeof path, "%s.places", (const char *)getauxval(AT_EXECFN));
    FILE *file = fopen(path, "a");
    fprintf(file, "%lx %lx\n", (uintptr_t)spin & LOW_BITS,
            (uintptr_t)gnu_get_libc_version() & LOW_BITS);
    fclose(file);
    TARE_LOOP {
        spin(NULL);
    }
}
