// Google Benchmark starts and stops its timer by reading the monotonic clock and then a CPU clock.
//
// It runs rounds of 1, 10, 100... iterations for as long as a round takes next to no time, and
// reports the first that takes long enough. So a round starts far in the future, but for the one
// with the planned number of iterations, which starts far in the past. A round's start is told from
// the end of a pause by its call stack, which is that of the thread's first start.
#include "stopwatch.h"

#include <execinfo.h>
#include <pthread.h>

// This library's frames, and enough of the harness's to reach StartKeepRunning() unoptimised.
enum { SITE_FRAMES = 8 };

typedef struct {
    bool has_read_monotonic; // as its last read
    bool is_timing;
    uint64_t monotonic_site; // of that read, unless it is timing
    uint64_t first_site, first_monotonic_site;
} Thread;

static _Thread_local Thread thread __attribute__((tls_model("initial-exec")));
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t start_count; // of rounds, one for each thread
static uint64_t iterations;  // of the current round, or 0
static uint64_t next_iterations = 1;
static uint32_t timing_count;

__attribute__((noinline)) static uint64_t call_site(void)
{
    void *frames[SITE_FRAMES];
    int count = backtrace(frames, SITE_FRAMES);
    uint64_t hash = 1;
    for (int i = 0; i < count; i++)
        hash = hash * 1000003 + (uintptr_t)frames[i];
    return hash;
}

static void steer(struct timespec *time, uint64_t round_iterations)
{
    time->tv_sec += round_iterations >= table->plan.iterations ? -FAR_SECONDS : FAR_SECONDS;
}

// Nothing tells the last stop of a round from a pause, until the next round or the end.
__attribute__((destructor)) static void end_round(void)
{
    if (iterations && !timing_count)
        tare_window_close(iterations, iterations >= table->plan.iterations);
    iterations = 0;
}

static void begin_round(void)
{
    end_round();
    iterations = next_iterations;
    if (iterations < table->plan.iterations)
        next_iterations *= 10;
    tare_window_open();
}

__attribute__((noinline)) static int start(clockid_t clock, struct timespec *time)
{
    int result = true_clock(clock, time);
    uint64_t site = call_site();
    if (!thread.first_site) {
        thread.first_site = site;
        thread.first_monotonic_site = thread.monotonic_site;
    }
    pthread_mutex_lock(&lock);
    thread.is_timing = start_count || stopwatch_claim();
    if (thread.is_timing && site == thread.first_site) {
        if (start_count++ % table->plan.threads == 0)
            begin_round();
        steer(time, iterations);
    }
    bool resumes = thread.is_timing && timing_count++ == 0;
    if (resumes && table->plan.threads > 1)
        tare_window_resume();
    pthread_mutex_unlock(&lock);
    if (resumes && table->plan.threads == 1)
        tare_window_resume();
    return result;
}

__attribute__((noinline)) static int stop(clockid_t clock, struct timespec *time)
{
    if (table->plan.threads == 1)
        tare_window_pause();
    pthread_mutex_lock(&lock);
    if (--timing_count == 0 && table->plan.threads > 1)
        tare_window_pause();
    pthread_mutex_unlock(&lock);
    thread.is_timing = false;
    return true_clock(clock, time);
}

// This is what ends a benchmark that asks for real time. Only the main thread lives for more than
// one round, and another may have begun this one already.
__attribute__((noinline)) static int read_monotonic_while_stopped(struct timespec *time)
{
    int result = true_clock(CLOCK_MONOTONIC, time);
    thread.monotonic_site = call_site();
    if (thread.monotonic_site == thread.first_monotonic_site) {
        pthread_mutex_lock(&lock);
        steer(time, start_count % table->plan.threads ? iterations : next_iterations);
        pthread_mutex_unlock(&lock);
    }
    return result;
}

int google_benchmark_read_clock(clockid_t clock, struct timespec *time)
{
    if (clock == CLOCK_MONOTONIC) {
        thread.has_read_monotonic = true;
        return thread.is_timing ? true_clock(clock, time) : read_monotonic_while_stopped(time);
    }
    bool is_timer = thread.has_read_monotonic &&
                    clock == (table->plan.uses_process_time ? CLOCK_PROCESS_CPUTIME_ID
                                                            : CLOCK_THREAD_CPUTIME_ID);
    thread.has_read_monotonic = false;
    if (!is_timer)
        return true_clock(clock, time);
    return thread.is_timing ? stop(clock, time) : start(clock, time);
}
