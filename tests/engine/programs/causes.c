// Each scenario has one cause of cycles, in an amount that is known, inside one region.
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "scenario.h"

#define HIDE(value) __asm__ volatile("" : "+r"(value))
#define MEASURE(...)                                                                               \
    CALLGRIND_START_INSTRUMENTATION;                                                               \
    for (long i = 0; i < TRIPS; i++) {                                                             \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    CALLGRIND_STOP_INSTRUMENTATION

enum { TRIPS = 100000, LINE = 64, PAGE = 4096 };

static uint64_t seed = 1;
static uint8_t choices[TRIPS];

static uint64_t next(void)
{
    return (seed = seed * 6364136223846793005 + 1442695040888963407) >> 33;
}

static void choose(size_t period)
{
    for (size_t i = 0; i < TRIPS; i++)
        choices[i] = i < period ? next() : choices[i - period];
}

static void branch_on_choices(size_t period)
{
    choose(period);
    MEASURE(if (choices[i] & 1) __asm__ volatile("nop"));
}

static void random_branches(void)
{
    branch_on_choices(TRIPS);
}

static void periodic_branches(void)
{
    branch_on_choices(50);
}

// It goes one way for long enough to be taken for settled.
static void branch_that_rests(void)
{
    MEASURE(uint64_t mask = i < TRIPS / 100 || i >= TRIPS - TRIPS / 10; HIDE(mask);
            for (int j = 0; j < 64; j++) if (next() >> 20 & mask) __asm__ volatile("nop"));
}

static void fixed_trip_count(void)
{
    MEASURE(spin(40));
}

static void spin_by_choices(size_t period)
{
    choose(period);
    MEASURE(spin(20 + choices[i] % 2 * 10));
}

static void random_trip_counts(void)
{
    spin_by_choices(TRIPS);
}

static void periodic_trip_counts(void)
{
    spin_by_choices(50);
}

static void random_branch_among_fixed_loops(void)
{
    choose(TRIPS);
    MEASURE(if (choices[i] & 1) __asm__ volatile("nop"); for (int j = 0; j < 30; j++) spin(20));
}

#define CALLEE(name)                                                                               \
    static void name(void)                                                                         \
    {                                                                                              \
        __asm__ volatile("# " #name);                                                              \
    }
CALLEE(first)
CALLEE(second)
CALLEE(third)
CALLEE(fourth)

static void call_choices(size_t period)
{
    static void (*const CALLEES[])(void) = {first, second, third, fourth};
    choose(period);
    MEASURE(CALLEES[choices[i] % 4]());
}

static void random_calls(void)
{
    call_choices(TRIPS);
}

static void periodic_calls(void)
{
    call_choices(20);
}

static void chained_products(void)
{
    uint64_t x = 3;
    MEASURE(x *= x; HIDE(x); x *= x; HIDE(x));
}

__attribute__((noinline)) static uint64_t fourth_power(uint64_t x)
{
    for (int twice = 0; twice < 2; twice++) {
        x *= x;
        HIDE(x);
    }
    return x;
}

static void chained_calls(void)
{
    uint64_t x = 3;
    MEASURE(x = fourth_power(x));
}

static void separate_products(void)
{
    MEASURE(uint64_t x = i; x *= x; HIDE(x); x *= x; HIDE(x));
}

static void locked_additions(void)
{
    MEASURE(__atomic_fetch_add(&seed, 1, __ATOMIC_SEQ_CST));
}

static char *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// Each line leads to another, in one ring: the next, or any.
static size_t *ring(size_t count, int is_shuffled)
{
    size_t *words = (size_t *)map(count * LINE), step = LINE / sizeof *words;
    for (size_t i = 0; i < count; i++)
        words[i * step] = (is_shuffled ? i : (i + 1) % count) * step;
    for (size_t i = count - 1; is_shuffled && i > 0; i--) {
        size_t other = next() % i * step, word = words[i * step];
        words[i * step] = words[other];
        words[other] = word;
    }
    return words;
}

static void chase(const size_t *words)
{
    size_t at = 0;
    MEASURE(at = words[at]; HIDE(at));
}

static void small_chase(void)
{
    chase(ring(256, 1));
}

static void middle_chase(void)
{
    chase(ring(8192, 1));
}

static void large_chase(void)
{
    chase(ring(4 * TRIPS, 1));
}

static void ordered_chase(void)
{
    chase(ring(4 * TRIPS, 0));
}

static void large_gather(void)
{
    const volatile char *bytes = (char *)ring(4 * TRIPS, 0);
    MEASURE((void)bytes[next() % (4 * TRIPS) * LINE]);
}

static void fresh_pages(void)
{
    volatile char *bytes = map(100 * PAGE);
    MEASURE(bytes[i % 100 * PAGE] = 1;
            if (i % 10000 == 9999) madvise((char *)bytes, 100 * PAGE, MADV_DONTNEED));
}

static void repeated_copies(void)
{
    static char from[960], to[960];
    MEASURE(char *source = from, *destination = to; size_t size = sizeof to;
            __asm__ volatile("rep movsb"
                             : "+S"(source), "+D"(destination), "+c"(size)
                             :
                             : "memory"));
}

static void writes_and_clock_reads(void)
{
    int descriptor = open("/dev/null", O_WRONLY);
    MEASURE(if (i % 1000 == 0) {
        CHECK(write(descriptor, "", 1) == 1);
        clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
    });
}

// The model's own code must not go backwards too.
static void misses_with_the_direction_flag(void)
{
    const char *bytes = map(TRIPS * LINE);
    uint64_t flags = 0;
    MEASURE(__asm__ volatile("std; cmpb $0, (%1); pushfq; pop %0; cld"
                             : "=r"(flags)
                             : "r"(bytes + i * LINE));
            CHECK(flags & 0x400));
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {
        SCENARIO(random_branches),
        SCENARIO(periodic_branches),
        SCENARIO(branch_that_rests),
        SCENARIO(fixed_trip_count),
        SCENARIO(random_trip_counts),
        SCENARIO(periodic_trip_counts),
        SCENARIO(random_branch_among_fixed_loops),
        SCENARIO(random_calls),
        SCENARIO(periodic_calls),
        SCENARIO(chained_products),
        SCENARIO(chained_calls),
        SCENARIO(separate_products),
        SCENARIO(locked_additions),
        SCENARIO(small_chase),
        SCENARIO(middle_chase),
        SCENARIO(large_chase),
        SCENARIO(ordered_chase),
        SCENARIO(large_gather),
        SCENARIO(fresh_pages),
        SCENARIO(repeated_copies),
        SCENARIO(writes_and_clock_reads),
        SCENARIO(misses_with_the_direction_flag),
        {0},
    };
    (void)count;
    return scenario_main(SCENARIOS, arguments);
}
