// neighbour SEED: a bad neighbour, which sweeps 64 MB in bursts of random length until it is ended.
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { SWEPT_BYTES = 64 << 20, LINE_BYTES = 64, SHORTEST_MS = 20, LONGEST_MS = 400 };

static long now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static long random_ms(void)
{
    return SHORTEST_MS + random() % (LONGEST_MS - SHORTEST_MS);
}

int main(int argc, char **argv)
{
    static volatile char memory[SWEPT_BYTES];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    srandom(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
    for (;;) {
        for (long end_ms = now_ms() + random_ms(); now_ms() < end_ms;) {
            for (size_t i = 0; i < SWEPT_BYTES; i += LINE_BYTES)
                memory[i]++;
        }
        usleep(random_ms() * 1000);
    }
}
