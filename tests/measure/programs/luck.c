// Costs that depend on something other than the code: `luck WAY NUMBER [FILE]`.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_LOG = 20 };

static volatile long sink;
static char anchors[4096];

static void spin(long steps)
{
    for (long i = 0; i < steps; i++)
        sink++;
}

static long spread(uint64_t seed)
{
    seed *= 0x9e3779b97f4a7c15U;
    return (long)(((seed ^ seed >> 29) * 0xbf58476d1ce4e5b9U) >> 48);
}

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void draw(long times)
{
    uint64_t seed = 0;
    for (long i = 0; i < times; i++)
        sink += getrandom(&seed, sizeof seed, 0);
    spin(100000 + spread(seed));
}

static void use_cache(long steps, const char *path)
{
    if (access(path, F_OK) == 0) {
        spin(steps);
        return;
    }
    spin(900000);
    close(open(path, O_WRONLY | O_CREAT, 0600));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const char *way = argv[1];
    const char *path = argv[argc - 1];
    long number = strtol(argv[2], NULL, 10);
    if (strcmp(way, "draw") == 0)
        draw(number);
    if (strcmp(way, "address") == 0)
        spin(100000 + spread((uintptr_t)&anchors[number]));
    if (strcmp(way, "cache") == 0)
        use_cache(number, path);
    for (long end = strcmp(way, "fill") == 0 ? milliseconds() + 20 : 0;
         end && milliseconds() < end;)
        spin(number);
    if (strcmp(way, "stamp") == 0) {
        spin(number);
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        printf("%09ld\n", now.tv_nsec);
    }
    if (strcmp(way, "log") == 0) {
        spin(number);
        int fd = open(path, O_WRONLY | O_APPEND);
        return write(fd, "x", 1) != 1 || lseek(fd, 0, SEEK_CUR) > LONGEST_LOG;
    }
    return 0;
}
