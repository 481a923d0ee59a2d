// One benchmark for each feature of libtare. WORK is what the tests change between revisions.
#include <pthread.h>
#include <stdlib.h>
#include <tare.h>
#include <unistd.h>

#ifndef WORK
#define WORK 1000
#endif

__attribute__((noinline)) static void spin(int64_t steps)
{
    for (int64_t i = 0; i < steps; i++)
        TARE_KEEP(i);
}

__attribute__((noinline)) static void hold_blocks(int count)
{
    for (int i = 0; i < count; i++) {
        void *block = malloc(100);
        TARE_KEEP(block);
        free(block);
    }
}

TARE_BENCHMARK(empty)
{
    TARE_LOOP {
    }
}

TARE_BENCHMARK_WITH(sized, steps, 1000, 2000)
{
    spin(1000000);
    tare_set_bytes(steps);
    TARE_LOOP {
        spin(steps);
    }
    spin(1000000);
}

TARE_BENCHMARK(paused)
{
    TARE_LOOP {
        spin(500);
        tare_pause();
        spin(100000);
        hold_blocks(7);
        tare_resume();
        spin(500);
        hold_blocks(2);
    }
}

TARE_BENCHMARK(uneven)
{
    int64_t iteration = 0;
    tare_set_counted_iterations(8);
    TARE_LOOP {
        spin(iteration++ % 8 == 0 ? 8000 : 0);
    }
}

TARE_BENCHMARK(changing)
{
    TARE_LOOP {
        spin(WORK);
    }
}

TARE_BENCHMARK(allocating)
{
    hold_blocks(50);
    TARE_LOOP {
        hold_blocks(WORK / 100);
    }
}

TARE_BENCHMARK(waiting)
{
    TARE_LOOP {
        usleep(WORK > 1000 ? 40000 : 0);
    }
}

static void *observe_hundred(void *first)
{
    for (int i = 0; i < 100; i++)
        tare_observe("spread", (double)(intptr_t)first + i, "bytes");
    return NULL;
}

TARE_BENCHMARK(observing)
{
    pthread_t threads[2];
    for (intptr_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, observe_hundred, (void *)(1 + 100 * i));
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    tare_observe("debug.noise", -1.5, NULL);
    TARE_LOOP {
        tare_observe("depth", WORK / 100.0, NULL);
    }
}

#if WORK > 1000
TARE_BENCHMARK(new_in_head)
{
    TARE_LOOP {
        spin(10);
    }
}
#endif
