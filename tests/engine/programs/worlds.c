// Programs whose work depends on chance, on addresses or on the clock, and some whose does not.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#include "scenario.h"

enum { BUDGET_NS = 20000000 };

static volatile int stop;

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void show(const char *name, uint64_t value)
{
    printf("%s %016lx\n", name, value);
}

static void addresses(void)
{
    show("image", (uintptr_t)&stop);
    show("library", (uintptr_t)stdout);
    show("stack", (uintptr_t)__builtin_frame_address(0));
    show("strings", (uintptr_t)environ[0]);
    show("heap", (uintptr_t)sbrk(0));
    show("mapping", (uintptr_t)mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void draws(void)
{
    uint64_t value = 0;
    int device = open("/dev/urandom", O_RDONLY);
    CHECK(getrandom(&value, sizeof value, 0) == sizeof value);
    show("getrandom", value);
    CHECK(read(device, &value, sizeof value) == sizeof value);
    show("read", value);
    CHECK(readv(device, &(struct iovec){&value, sizeof value}, 1) == sizeof value);
    show("readv", value);
    memcpy(&value, (const void *)getauxval(AT_RANDOM), sizeof value);
    show("auxiliary", value);
    show("seconds", time(NULL));
}

static void draw_nothing(void)
{
    void *volatile block = malloc(100);
    free(block);
}

static void loop_on_the_clock(void)
{
    for (uint64_t end = now(CLOCK_MONOTONIC) + BUDGET_NS; now(CLOCK_MONOTONIC) < end;)
        spin(5000);
}

static void loop_on_the_time_stamp(void)
{
    for (uint64_t end = __rdtsc() + BUDGET_NS; __rdtsc() < end;)
        spin(5000);
}

static void grow_a_batch(void)
{
    for (long rounds = 1, took = 0; took < BUDGET_NS; rounds *= 2) {
        uint64_t start = now(CLOCK_PROCESS_CPUTIME_ID);
        spin(rounds);
        took = now(CLOCK_PROCESS_CPUTIME_ID) - start;
    }
}

static void *work_until_stopped(void *unused)
{
    while (!stop)
        spin(5000);
    return unused;
}

static void stop_a_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work_until_stopped, NULL) == 0);
    usleep(BUDGET_NS / 1000);
    stop = 1;
    CHECK(pthread_join(thread, NULL) == 0);
}

static void on_alarm(int number)
{
    stop = number;
}

static void loop_until_an_alarm(void)
{
    signal(SIGVTALRM, on_alarm);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    work_until_stopped(NULL);
}

static void time_fixed_work(void)
{
    uint64_t start = now(CLOCK_MONOTONIC);
    spin(5000000);
    show("took", now(CLOCK_MONOTONIC) - start);
}

static void log_timestamps(void)
{
    for (int step = 0; step < 50; step++) {
        show("step", now(CLOCK_REALTIME));
        spin(100000);
    }
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(addresses),
                                         SCENARIO(draws),
                                         SCENARIO(draw_nothing),
                                         SCENARIO(loop_on_the_clock),
                                         SCENARIO(loop_on_the_time_stamp),
                                         SCENARIO(grow_a_batch),
                                         SCENARIO(stop_a_thread),
                                         SCENARIO(loop_until_an_alarm),
                                         SCENARIO(time_fixed_work),
                                         SCENARIO(log_timestamps),
                                         {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
