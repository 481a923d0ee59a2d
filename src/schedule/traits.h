// What a benchmark's runs show of how it spends its time, which decides how to time it.
#pragma once

#include "schedule/turn.h"

// The turns that all traits but `stalls` are learnt from.
enum { TRAITS_MOST_TURNS = 32 };

// Starts zeroed.
typedef struct {
    GArray *timings[MOST_SIDES]; // of Timing

    bool is_parallel;          // a side works in several threads or processes
    bool waits;                // a side sleeps or blocks for a while, or for longer than another
    bool writes_files;         // a side does, in most runs
    bool differs_widely;       // every turn so far shows a very large change on some side
    size_t stalls[MOST_SIDES]; // duets in which that side blocked for longer than it worked
} Traits;

void traits_clear(Traits *traits);

// `timings` is indexed by side. A difference in waiting matters from half of `threshold`.
void traits_learn(Traits *traits, const SideList *sides, Sampling sampling, const Timing *timings,
                  double threshold);
