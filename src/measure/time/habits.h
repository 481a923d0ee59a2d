// What a benchmark's first runs show of how it spends its time, which decides how to time it.
#pragma once

#include "measure/time/turn.h"

enum { HABITS_MOST_TURNS = 32 };

// Starts zeroed.
typedef struct {
    Timing timings[HABITS_MOST_TURNS][MAX_SIDES];
    size_t turn_count;

    bool is_parallel;    // a side works in several threads or processes
    bool waits;          // a side sleeps or blocks for a while, or for longer than the other
    bool writes_files;   // a side does, in most runs
    bool differs_widely; // every pair so far shows a very large change
} Habits;

// Learns from a pair that ran in turn. A difference in waiting matters from half of `threshold`.
void habits_learn(Habits *habits, const Timing *timings, double threshold);
