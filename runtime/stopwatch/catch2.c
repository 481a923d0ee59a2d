// Catch2 times a benchmark through the two virtual functions of a chronometer, which are replaced.
//
// It runs rounds of 1, 2, 4... iterations until one takes long enough, and then its samples, of
// which tare asks for one. A test case's benchmarks cannot be chosen among, so the others are told
// that their first round was long enough.
#include "stopwatch.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

// Before its first benchmark it studies the clock for about a second. This step on each read ends
// that at its first attempt.
enum { STUDY_STEP_NS = 100000, NS_PER_SECOND = 1000000000 };

typedef struct {
    void *vtable;
    int64_t started_ns, finished_ns;
} Chronometer;

typedef void Method(Chronometer *chronometer);

static bool has_started, is_timing, is_sampling;
static uint64_t study_ns;
static uint32_t ordinal;
static uint64_t iterations = 1;

int catch2_read_clock(clockid_t clock, struct timespec *time)
{
    int result = true_clock(clock, time);
    if (has_started || clock != CLOCK_MONOTONIC)
        return result;
    study_ns += STUDY_STEP_NS;
    uint64_t ns = time->tv_nsec + study_ns;
    time->tv_sec += (time_t)(ns / NS_PER_SECOND);
    time->tv_nsec = (long)(ns % NS_PER_SECOND);
    return result;
}

static void start(Chronometer *chronometer)
{
    // An exception has ended the last benchmark, which does not count as one.
    if (is_timing) {
        tare_window_pause();
        is_sampling = false;
        iterations = 1;
    }
    if (!has_started)
        stopwatch_claim();
    has_started = is_timing = true;
    chronometer->started_ns = 0;
    tare_window_open();
    tare_window_resume();
}

// A single iteration is measured as the sample, so that it has been run once before.
__attribute__((noinline)) static void end_round(Chronometer *chronometer)
{
    is_timing = false;
    bool is_chosen = ordinal == table->plan.ordinal;
    bool is_last = !is_chosen || iterations >= table->plan.iterations;
    if (is_chosen && is_last && is_sampling == (table->plan.iterations == 1))
        tare_window_close(iterations, true);
    chronometer->finished_ns = is_last ? (int64_t)FAR_SECONDS * NS_PER_SECOND : 0;
    ordinal += is_sampling;
    is_sampling = is_last && !is_sampling;
    iterations = is_last ? 1 : iterations * 2;
}

static void finish(Chronometer *chronometer)
{
    tare_window_pause();
    end_round(chronometer);
}

static void replace_methods(void *vtable)
{
    if (!vtable)
        return;
    // After the offset to the top and the type.
    Method **methods = (Method **)vtable + 2;
    uintptr_t page = (uintptr_t)methods & -(uintptr_t)getpagesize();
    if (mprotect((void *)page, (uintptr_t)(methods + 2) - page, PROT_READ | PROT_WRITE) != 0) {
        table->is_lost = true;
        return;
    }
    methods[0] = start;
    methods[1] = finish;
}

// Where Catch2 is a shared library, the table may be there, for either C++ library's clock.
void catch2_attach(void)
{
    if (table->plan.vtable)
        replace_methods((void *)(program_bias + table->plan.vtable));
    replace_methods(dlsym(RTLD_DEFAULT, CATCH2_VTABLE_PREFIX "NSt6chrono3_V212steady_clockEEE"));
    replace_methods(dlsym(RTLD_DEFAULT, CATCH2_VTABLE_PREFIX "NSt3__16chrono12steady_clockEEE"));
}
