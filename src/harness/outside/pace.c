#include "harness/outside/pace.h"

#include <math.h>

enum {
    MOST_ATTEMPTS = 7,
    WORTHWHILE_GROWTH = 16,
    START_NOISE_MS = 10, // by which the CPU time of two starts of one program may differ
    PAUSE_SHARE = 10,    // pauses may take this many times as long as the window
};

static const struct {
    double window_ns, most_iterations;
    // A window is so many times as long as the set-up in it, up to a bound.
    double set_ups, longest_ns;
} TARGETS[PURPOSE_COUNT] = {
    [FOR_COUNTING] = {4e6, 1e6, 200, 5e8},
    [FOR_TIMING] = {3e7, 1e8, 20, 2.5e8},
    [FOR_SAMPLING] = {2.0 * SAMPLED_WINDOW_NS, 1e8},
    // Real time must seldom decide this one, or it would differ from run to run.
    [FOR_ALLOCATIONS] = {1e8, 100},
};

Purpose purpose_of(const Trial *trial)
{
    if (trial->clock_is_virtual)
        return FOR_COUNTING;
    if (trial->marking == MARK_BY_SPANS)
        return FOR_SAMPLING;
    bool tallies = trial->marking == MARK_BY_RECORDER || trial->marking == MARK_NOTHING;
    return tallies ? FOR_ALLOCATIONS : FOR_TIMING;
}

double pace_window_ns(const Dialect *dialect, const Trial *trial)
{
    Purpose purpose = purpose_of(trial);
    return TARGETS[purpose].window_ns * (purpose == FOR_COUNTING ? dialect->window_size : 1);
}

void pace_order(Pace *pace, Order *order)
{
    if (pace->has_news) {
        bool grows = pace->wants_more && pace->most_that_fit > pace->iterations;
        pace->iterations = grows ? pace->most_that_fit : pace->iterations;
        pace->is_settled = !grows || ++pace->attempts == MOST_ATTEMPTS;
        pace->has_news = pace->wants_more = false;
    }
    pace->iterations = MAX(pace->iterations, 1);
    order->iterations = pace->iterations;
    order->is_first = !pace->is_settled && pace->attempts == 0;
}

// The window in which set-up would matter little, or 0. After one iteration, all may be set-up.
static double diluting_ns(const Pace *pace, const Order *order, const Trial *trial)
{
    Purpose purpose = purpose_of(trial);
    if (!order->member->program->dialect->times_set_up || order->hides_pauses)
        return 0;
    double wanted_ns = order->is_first
                           ? 2 * order->cost_ns
                           : TARGETS[purpose].set_ups * (pace->first_cost_ns - order->cost_ns);
    return fmin(wanted_ns, TARGETS[purpose].longest_ns);
}

static uint64_t how_many_fit(const Pace *pace, const Order *order, const Trial *trial)
{
    const Dialect *dialect = order->member->program->dialect;
    Purpose purpose = purpose_of(trial);
    double window_ns = fmax(pace_window_ns(dialect, trial), diluting_ns(pace, order, trial));
    double cost_ns = fmax(order->cost_ns, 0.1), most = TARGETS[purpose].most_iterations;
    // Pauses show in the process's CPU time only once they are long, so it grows in small steps.
    if (order->hides_pauses) {
        double extra_ms = (double)(trial->cpu_ms - pace->first_cpu_ms - START_NOISE_MS);
        cost_ns = fmax(cost_ns, extra_ms * 1e6 / (double)order->iterations / PAUSE_SHARE);
        most = fmin(most, (double)order->iterations * WORTHWHILE_GROWTH);
    }
    uint64_t count = 1;
    while ((double)(count * dialect->radix) <= fmin(window_ns / cost_ns, most))
        count *= dialect->radix;
    return count;
}

bool pace_learn(Pace *pace, const Order *order, const Trial *trial)
{
    if (pace->is_settled)
        return false;
    if (order->is_first) {
        pace->first_cpu_ms = MAX(pace->first_cpu_ms, trial->cpu_ms);
        pace->first_cost_ns = fmax(pace->first_cost_ns, order->cost_ns);
    }
    uint64_t count = how_many_fit(pace, order, trial);
    pace->most_that_fit = pace->has_news ? MIN(pace->most_that_fit, count) : count;
    pace->has_news = true;
    bool wants_more = order->is_first ? count > 1 || order->is_estimate
                                      : count >= order->iterations * WORTHWHILE_GROWTH;
    wants_more |= 2 * order->cost_ns * (double)order->iterations <= diluting_ns(pace, order, trial);
    pace->wants_more |= wants_more;
    return wants_more;
}
