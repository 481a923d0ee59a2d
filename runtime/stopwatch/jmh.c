// In its single-shot mode, JMH's worker thread reads the clock before and after each batch.
//
// The JVM reads it there too, so every long stretch between two reads is a window, and tare picks
// the one that is as long as JMH says. Nothing is steered, since JMH can be told the size of a
// batch.
#include "stopwatch.h"

#include <string.h>
#include <sys/prctl.h>

enum { SHORTEST_BATCH_NS = 1000000, NS_PER_SECOND = 1000000000 };

static _Thread_local bool is_worker __attribute__((tls_model("initial-exec")));
static int64_t last_read_ns;

static bool is_new_worker(void)
{
    char name[16] = "";
    const char *start = table->plan.thread_name;
    return !last_read_ns && prctl(PR_GET_NAME, name) == 0 &&
           strncmp(name, start, strnlen(start, sizeof table->plan.thread_name)) == 0 &&
           stopwatch_claim();
}

int jmh_read_clock(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC || (!is_worker && !is_new_worker()))
        return true_clock(clock, time);
    if (is_worker)
        tare_window_pause();
    true_clock(clock, time);
    if (is_worker &&
        time->tv_sec * NS_PER_SECOND + time->tv_nsec - last_read_ns > SHORTEST_BATCH_NS)
        tare_window_close(1, true);
    is_worker = true;
    if (table->window_count == table->plan.ordinal)
        tare_window_expect();
    tare_window_open();
    int result = true_clock(clock, time);
    last_read_ns = time->tv_sec * NS_PER_SECOND + time->tv_nsec;
    tare_window_resume();
    return result;
}
