// Callgrind's client requests, and things the engine must refuse or keep from the guest.
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "scenario.h"

enum { SKIP_OBJECT = 0x43540006, DESCRIBE = 0x43540007, BEGIN = 0x54410000 };

static void parts(void)
{
    CHECK(RUNNING_ON_VALGRIND);
    spin(7000);
    CALLGRIND_START_INSTRUMENTATION;
    spin(9000);
    CALLGRIND_ZERO_STATS;
    spin(1000);
    CALLGRIND_STOP_INSTRUMENTATION;
    spin(7000);
    CALLGRIND_START_INSTRUMENTATION;
    spin(500);
    CALLGRIND_STOP_INSTRUMENTATION;
    VALGRIND_DO_CLIENT_REQUEST_STMT(DESCRIBE, "described", 0, 0, 0, 0);
    CALLGRIND_DUMP_STATS_AT("two windows");
    CALLGRIND_START_INSTRUMENTATION;
    spin(2000);
    CALLGRIND_TOGGLE_COLLECT;
    spin(7000);
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_STOP_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT("paused");
}

static pthread_barrier_t meeting;

__attribute__((noinline)) static void work_late(void)
{
    spin(50000);
}

__attribute__((noinline)) static void ask_to_begin(void)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(BEGIN, 0, 0, 0, 0, 0);
}

static void *help_late(void *unused)
{
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    work_late();
    spin(1);
    return unused;
}

// The helper is waiting when the stacks begin.
static void late(void)
{
    pthread_t helper;
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&helper, NULL, help_late, NULL);
    pthread_barrier_wait(&meeting);
    ask_to_begin();
    CALLGRIND_START_INSTRUMENTATION;
    pthread_barrier_wait(&meeting);
    work_late();
    pthread_join(helper, NULL);
    CALLGRIND_STOP_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT("late");
}

static void children(void)
{
    CHECK(system("true") == 0);
    CALLGRIND_START_INSTRUMENTATION;
    CHECK(system("true") == 0);
    CALLGRIND_STOP_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT("with a child");
}

__attribute__((noinline)) static int compare(const void *first, const void *second)
{
    return strcmp(first, second);
}

static void sort_words(void)
{
    char words[100][8];
    for (int i = 0; i < 100; i++)
        snprintf(words[i], sizeof *words, "%d", i * 37 % 101);
    CALLGRIND_START_INSTRUMENTATION;
    qsort(words, 100, sizeof *words, compare);
    CALLGRIND_STOP_INSTRUMENTATION;
}

static void sort_words_skipping(void)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(SKIP_OBJECT, getenv("SKIPPED"), 0, 0, 0, 0);
    sort_words();
}

static void chance(void)
{
    unsigned long drawn, read_in;
    struct timespec now;
    CHECK(getrandom(&drawn, sizeof drawn, 0) == sizeof drawn);
    CHECK(read(open("/dev/urandom", O_RDONLY), &read_in, sizeof read_in) == sizeof read_in);
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%lx %lx %lx %ld.%ld %llx %p %p %p\n", drawn, read_in,
           *(unsigned long *)getauxval(AT_RANDOM), now.tv_sec, now.tv_nsec, __builtin_ia32_rdtsc(),
           (void *)&now, malloc(1), (void *)printf);
}

static void use_gs(void)
{
    __asm__ volatile("mov %%gs:0, %%rax" : : : "rax");
}

static void call_as_32_bit(void)
{
    __asm__ volatile("mov $20, %%eax; int $0x80" : : : "rax");
}

static char *map_pages(size_t count)
{
    return mmap(NULL, count * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// Sizes that no hole left by the loader has.
static void reuse_addresses(void)
{
    char *first = map_pages(300), *second = map_pages(300), *third = map_pages(300);
    CHECK(munmap(second, 300 * 4096L) == 0 && map_pages(400) > third);
    CHECK(munmap(first, 300 * 4096L) == 0 && map_pages(400) == first);
    CHECK(map_pages(201) > third && map_pages(200) == first + 400 * 4096L);
}

static void limit_memory(void)
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}) == 0);
}

static void open_own_memory(void)
{
    CHECK(open("/proc/self/mem", O_RDWR) >= 0);
}

static void lock_memory(void)
{
    static _Alignas(4096) char page[4096];
    CHECK(mlockall(MCL_CURRENT | MCL_ONFAULT) == 0);
    CHECK(madvise(page, sizeof page, MADV_DONTNEED) == 0); // which fails for a locked page
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(parts),
                                         SCENARIO(children),
                                         SCENARIO(sort_words),
                                         SCENARIO(sort_words_skipping),
                                         SCENARIO(chance),
                                         SCENARIO(use_gs),
                                         SCENARIO(call_as_32_bit),
                                         SCENARIO(limit_memory),
                                         SCENARIO(open_own_memory),
                                         SCENARIO(lock_memory),
                                         SCENARIO(reuse_addresses),
                                         SCENARIO(late),
                                         {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
