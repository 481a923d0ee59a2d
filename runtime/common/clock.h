// Clocks in nanoseconds. What a measured program, its launcher and tare read from one is
// comparable.
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

static inline int64_t read_clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline int64_t usage_cpu_ns(const struct rusage *usage)
{
    return ((int64_t)usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NS_PER_SECOND +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000LL;
}

// Of those that this process has waited for.
static inline int64_t read_children_cpu_ns(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage_cpu_ns(&usage);
}
