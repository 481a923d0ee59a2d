// How many iterations of one benchmark a trial is to run, on every side.
#pragma once

#include "harness/outside/driver.h"

typedef struct {
    uint64_t iterations; // 0 before the first trial
    unsigned attempts;
    bool is_settled;
    // The most that any side had in a trial of one iteration.
    struct {
        int64_t cpu_ms;
        double cost_ns, allocations, allocated_bytes;
    } first;
    // From the trials of the last round.
    bool has_news, wants_more;
    uint64_t most_that_fit; // on the slowest side
} Pace;

// What a window is for, which decides how long it should be. Each has a pace of its own.
typedef enum { FOR_COUNTING, FOR_TIMING, FOR_SAMPLING, FOR_ALLOCATIONS, PURPOSE_COUNT } Purpose;

Purpose purpose_of(const Trial *trial);
// The most that a window should take, unless one iteration does.
double pace_window_ns(const Dialect *dialect, const Trial *trial);
// Sets the order's iterations.
void pace_order(Pace *pace, Order *order);
// Returns whether the trial was too short to be kept.
bool pace_learn(Pace *pace, const Order *order, const Trial *trial);
