#include "harness/outside/pace.h"

#include <math.h>

enum {
    MOST_ATTEMPTS = 12,
    WORTHWHILE_GROWTH = 16,
    MOST_DILUTING = 1000000,  // iterations, where the purpose itself allows fewer
    MOST_OF_ALL = 1000000000, // as Go has it
    START_NOISE_MS = 10,      // by which the CPU time of two starts of one program may differ
    PAUSE_SHARE = 10,         // pauses may take this many times as long as the window
};

static const struct {
    double window_ns, most_iterations;
    // A window is so many times as long as the set-up in it, or fewer times past `long_ns`.
    double set_ups, long_ns, fewest_set_ups;
    double fastest_loop_ns; // a trip of an empty loop takes longer
} TARGETS[PURPOSE_COUNT] = {
    [FOR_COUNTING] = {4e6, 1e6, 200, 5e8, 20, 1},
    [FOR_TIMING] = {3e7, 1e8, 20, 2.5e8, 10, 0.1},
    [FOR_SAMPLING] = {2.0 * SAMPLED_WINDOW_NS, 1e8},
    // Real time must seldom decide this one, or it would differ from run to run.
    [FOR_ALLOCATIONS] = {1e8, 100, 200, 2.5e8, 10},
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

// How many iterations the set-up is worth, going by a figure for one iteration: from the first
// window, which had just one, and from a longer window.
static double set_up_by(double first, double later)
{
    return later > 0 ? (first - later) / later : 0;
}

// The iterations among which set-up would matter little. In the first window, all may be set-up.
static double how_many_dilute(const Pace *pace, const Order *order, const Trial *trial)
{
    if (!order->member->program->dialect->times_set_up || order->hides_pauses)
        return 0;
    Purpose purpose = purpose_of(trial);
    double set_up = set_up_by(pace->first.cost_ns, order->cost_ns);
    if (purpose == FOR_ALLOCATIONS)
        set_up = fmax(set_up_by(pace->first.allocations, order->window->allocations),
                      set_up_by(pace->first.allocated_bytes, order->window->allocated_bytes));
    double wanted = order->is_first ? 2 : TARGETS[purpose].set_ups * set_up;
    double most = fmax(TARGETS[purpose].most_iterations, MOST_DILUTING);
    double cheap = fmin(most, TARGETS[purpose].long_ns / fmax(order->cost_ns, 0.1));
    double set_up_ns = pace->first.cost_ns - (order->is_first ? 0 : order->cost_ns);
    double needed = TARGETS[purpose].fewest_set_ups * set_up_ns / fmax(order->cost_ns, 0.1);
    return fmin(wanted, fmax(cheap, fmin(needed, MOST_OF_ALL)));
}

static uint64_t how_many_fit(const Pace *pace, const Order *order, const Trial *trial)
{
    const Dialect *dialect = order->member->program->dialect;
    Purpose purpose = purpose_of(trial);
    double window_ns = pace_window_ns(dialect, trial);
    double cost_ns = fmax(order->cost_ns, 0.1), most = TARGETS[purpose].most_iterations;
    // Pauses show in the process's CPU time only once they are long, so it grows in small steps.
    if (order->hides_pauses) {
        double extra_ms = (double)(trial->cpu_ms - pace->first.cpu_ms - START_NOISE_MS);
        cost_ns = fmax(cost_ns, extra_ms * 1e6 / (double)order->iterations / PAUSE_SHARE);
        most = fmin(most, (double)order->iterations * WORTHWHILE_GROWTH);
    }
    double fitting = fmax(fmin(window_ns / cost_ns, most), how_many_dilute(pace, order, trial));
    uint64_t count = 1;
    while ((double)(count * dialect->radix) <= fitting)
        count *= dialect->radix;
    return count;
}

// Iterations that cost less than any loop may still be done in batches. Then the window grows,
// once there are enough of them.
static bool ignores_iterations(const Pace *pace, const Order *order, const Trial *trial)
{
    return order->member->program->dialect->times_set_up && order->iterations > MOST_DILUTING / 2 &&
           order->cost_ns < TARGETS[purpose_of(trial)].fastest_loop_ns &&
           order->cost_ns * (double)order->iterations < 2 * pace->first.cost_ns;
}

bool pace_learn(Pace *pace, const Order *order, const Trial *trial)
{
    if (pace->is_settled)
        return false;
    if (ignores_iterations(pace, order, trial)) {
        *pace = (Pace){.iterations = 1, .is_settled = true};
        return true;
    }
    if (order->is_first) {
        pace->first.cpu_ms = MAX(pace->first.cpu_ms, trial->cpu_ms);
        pace->first.cost_ns = fmax(pace->first.cost_ns, order->cost_ns);
        pace->first.allocations = fmax(pace->first.allocations, order->window->allocations);
        pace->first.allocated_bytes =
            fmax(pace->first.allocated_bytes, order->window->allocated_bytes);
    }
    uint64_t count = how_many_fit(pace, order, trial);
    pace->most_that_fit = pace->has_news ? MIN(pace->most_that_fit, count) : count;
    pace->has_news = true;
    bool wants_more = order->is_first ? count > 1 || order->is_estimate
                                      : count >= order->iterations * WORTHWHILE_GROWTH;
    wants_more |= how_many_dilute(pace, order, trial) >= 2 * (double)order->iterations;
    pace->wants_more |= wants_more;
    return wants_more;
}
