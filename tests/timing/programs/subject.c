// subject ACTION AMOUNT ...: does each in order, so that tests can compose a benchmark.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STEPS_PER_UNIT = 200000, CHASED_WORDS = 4 << 20, PAGE_BYTES = 4096 };

static volatile uint64_t sink;

__attribute__((noinline)) static void *spin(void *units)
{
    uint64_t state = 1;
    for (long step = *(long *)units * STEPS_PER_UNIT; step > 0; step--)
        state = state * 6364136223846793005U + (state >> 33);
    sink = state;
    return NULL;
}

__attribute__((noinline)) static void detour(long units)
{
    for (long step = units * STEPS_PER_UNIT; step > 0; step--)
        sink = sink * 3 + 1;
}

// The same instructions for every stride: a small one stays in cache, and a large one does not.
static void chase(long stride)
{
    static uint32_t next[CHASED_WORDS];
    for (uint32_t i = 0; i < CHASED_WORDS; i++)
        next[i] = (i * (stride - 1) + i + 1) % CHASED_WORDS;
    uint32_t at = 0;
    for (int step = 0; step < CHASED_WORDS / 4; step++)
        at = next[at];
    sink = at;
}

static void touch(long megabytes)
{
    size_t size = megabytes * 1000000;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < size; i += PAGE_BYTES)
        memory[i] = 1;
}

static void spin_in_two_threads(long units)
{
    pthread_t thread;
    pthread_create(&thread, NULL, spin, &units);
    spin(&units);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        long amount = strtol(argv[i + 1], NULL, 10);
        if (strcmp(argv[i], "spin") == 0)
            spin(&amount);
        else if (strcmp(argv[i], "detour") == 0)
            detour(amount);
        else if (strcmp(argv[i], "threads") == 0)
            spin_in_two_threads(amount);
        else if (strcmp(argv[i], "sleep") == 0)
            usleep(amount * 1000);
        else if (strcmp(argv[i], "touch") == 0)
            touch(amount);
        else if (strcmp(argv[i], "chase") == 0)
            chase(amount);
        else
            return 2;
    }
    return 0;
}
