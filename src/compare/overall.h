// The geometric mean of a comparison's ratios, over its benchmarks. It decides nothing.
#pragma once

#include "compare/comparison.h"

typedef struct {
    const char *metric; // "time" for each benchmark's own clock, or else a metric's name
    size_t count;       // of the benchmarks in it; 0 if there are fewer than two
    double ratio, low, high;
} Overall;

// Of time, unless more benchmarks can be compared in instructions.
Overall overall_mean(const Comparison *comparison);
