// A home-made loop, which runs for a set time and prints its result in the format that it is given.
#include <stdio.h>
#include <time.h>

#ifndef STEPS
#define STEPS 1000
#endif

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_per_call(int steps)
{
    double start = now_ns();
    long calls = 0;
    for (; now_ns() - start < 5e6; calls++) {
        for (int i = 0; i < steps * 10; i++)
            __asm__ volatile("");
    }
    return (now_ns() - start) / (double)calls;
}

int main(int count, char **words)
{
    double planted = time_per_call(STEPS), steady = time_per_call(700);
    if (count > 1 && words[1][0] == 'j')
        printf("{\"planted\": {\"latency\": {\"value\": %f}},\n"
               " \"steady\": {\"latency\": {\"value\": %f}}}\n",
               planted, steady);
    else
        printf("warming up\nBenchmark_planted 100 %f ns/op\nBenchmark_steady 100 %f ns/op\n",
               planted, steady);
    return 0;
}
