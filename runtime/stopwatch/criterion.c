// With --profile-time, Criterion runs rounds of 1, 2, 4... iterations until they add up to a
// second.
//
// A round reads the clock to begin, to start and stop the timer for each batch, and to end. A round
// begins far in the future, and so takes no time, but for the planned one, which begins in the
// past. The first round has one batch, and shows which call sites are which.
#include "timer_site.h"

typedef struct {
    uint64_t begin, start, stop, end;
    uint64_t read_count;
} Sites;

static Sites sites;
static uint64_t iterations = 1;
static bool is_in_round, is_timing;

static void learn(uint64_t site)
{
    if (++sites.read_count == 1)
        sites.begin = site;
    else if (sites.read_count == 2)
        sites.start = site;
    sites.stop = sites.end;
    sites.end = site;
}

// In iter_custom() there may be no batch to see. The whole round is measured then.
static bool has_batches(void)
{
    return sites.read_count > 2;
}

// A batch of one has call sites of its own, so they are compared only where they must be: when the
// benchmark's code was inlined among them, and reads the clock too.
static bool is_batch_site(uint64_t site, uint64_t learnt)
{
    return sites.read_count == 4 || site == learnt;
}

static void follow(uint64_t site)
{
    if (site == sites.begin) {
        table->is_lost |= is_in_round;
        iterations *= 2;
        is_in_round = true;
        is_timing = !has_batches();
        tare_window_open();
    } else if (!is_in_round) {
        table->is_lost = true;
    } else if (site == sites.end) {
        table->is_lost |= is_timing && has_batches();
        is_in_round = is_timing = false;
        tare_window_close(iterations, iterations == table->plan.iterations);
    } else if (is_batch_site(site, is_timing ? sites.stop : sites.start)) {
        is_timing = !is_timing;
    }
}

int criterion_read_clock(clockid_t clock, struct timespec *time)
{
    if (!timer_may_be_reading(clock, iterations > 1))
        return true_clock(clock, time);
    if (is_timing)
        tare_window_pause();
    int result = true_clock(clock, time);
    uint64_t site = timer_site();
    if (site && iterations == 1 && site != sites.begin)
        learn(site);
    else if (site)
        follow(site);
    if (site && site == sites.begin)
        time->tv_sec += iterations < table->plan.iterations ? FAR_SECONDS : -FAR_SECONDS;
    if (is_timing)
        tare_window_resume();
    return result;
}
