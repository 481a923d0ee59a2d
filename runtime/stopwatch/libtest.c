// libtest times one iteration, and takes as a batch the number that would fill a millisecond. Then
// it runs passes of 50 such batches and 50 that are five times as long, for three seconds at most.
//
// The first iteration is given the time that leads to the planned batch, and the first pass begins
// far in the past, so that it is the only one. Its first batches, or all, are the window.
#include "timer_site.h"

#include <stdlib.h>

enum {
    BATCH_NS = 1000000,
    SHORT_BATCHES = 50,
    LONG_BATCH = 5, // in short ones
    PASS = SHORT_BATCHES + SHORT_BATCHES * LONG_BATCH,
    // The rest of a pass is not waited for, if an iteration takes longer than this.
    SLOW_ITERATION_NS = 200000,
    NS_PER_SECOND = 1000000000,
};

enum { FIRST_START, FIRST_STOP, PASS_BEGIN, FIRST_BATCH };

static uint64_t read_count;
static uint64_t pass_site, batch_sites[2];
static struct timespec first_start;
static uint64_t batch_size, batch_count, iterations;
static bool is_timing, is_done;

static void choose_batches(struct timespec *first_stop)
{
    uint64_t planned = table->plan.iterations;
    uint64_t first_ns = planned < PASS ? BATCH_NS : BATCH_NS / (planned / PASS);
    first_ns = first_ns ? first_ns : 1;
    batch_size = BATCH_NS / first_ns;
    if (planned >= PASS)
        batch_count = (uint64_t)2 * SHORT_BATCHES;
    else
        batch_count = planned < 2 ? 2 : planned < SHORT_BATCHES ? planned : SHORT_BATCHES;

    uint64_t ns = first_start.tv_nsec + first_ns;
    first_stop->tv_sec = first_start.tv_sec + (time_t)(ns / NS_PER_SECOND);
    first_stop->tv_nsec = (long)(ns % NS_PER_SECOND);
}

// Were the benchmark's own reads taken for the harness's, they would not come in the same pairs.
static void check_site(uint64_t site, uint64_t batch, bool is_stop)
{
    if (batch % SHORT_BATCHES == 0)
        batch_sites[is_stop] = site;
    table->is_lost |=
        site != batch_sites[is_stop] || site == pass_site || (is_stop && site == batch_sites[0]);
}

static void end_window(void)
{
    is_done = true;
    int index = tare_window_close(iterations, true);
    if (batch_count <= SHORT_BATCHES &&
        table->windows[index].elapsed_ns / iterations > SLOW_ITERATION_NS)
        exit(0);
}

static void follow_batches(uint64_t site, uint64_t position)
{
    uint64_t batch = position / 2;
    is_timing = position % 2 == 0;
    check_site(site, batch, !is_timing);
    if (position == 0)
        tare_window_open();
    if (is_timing)
        return;
    iterations += batch < SHORT_BATCHES ? batch_size : batch_size * LONG_BATCH;
    if (batch + 1 == batch_count)
        end_window();
}

static void follow(uint64_t site, struct timespec *time)
{
    uint64_t position = read_count++;
    if (position == FIRST_START) {
        first_start = *time;
    } else if (position == FIRST_STOP) {
        choose_batches(time);
    } else if (position == PASS_BEGIN) {
        pass_site = site;
        time->tv_sec -= FAR_SECONDS;
    } else {
        follow_batches(site, position - FIRST_BATCH);
    }
}

int libtest_read_clock(clockid_t clock, struct timespec *time)
{
    if (is_done || !timer_may_be_reading(clock, read_count > FIRST_STOP))
        return true_clock(clock, time);
    if (is_timing)
        tare_window_pause();
    int result = true_clock(clock, time);
    uint64_t site = timer_site();
    if (site)
        follow(site, time);
    if (is_timing)
        tare_window_resume();
    return result;
}
