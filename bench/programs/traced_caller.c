// traced_caller add|put THREADS CALLS: makes that many calls on each thread, and prints the CPU
// seconds that its process used.
#include "traced.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 16 };

static long call_count;

static void *add(void *queue)
{
    for (long i = 0; i < call_count; i++)
        traced_add(queue, TRACED_READ | TRACED_SYNC, i);
    return NULL;
}

static void *put(void *queue)
{
    for (long i = 0; i < call_count; i++)
        traced_put(queue, TRACED_READ | TRACED_SYNC, i, "a short label");
    return NULL;
}

int main(int argc, char **argv)
{
    long thread_count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS)
        return 2;
    call_count = strtol(argv[3], NULL, 10);
    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, strcmp(argv[1], "add") == 0 ? add : put, &threads[i]);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", (double)clock() / CLOCKS_PER_SEC);
    return 0;
}
