// How far values have moved: the Hodges-Lehmann estimate and its interval.
//
// Each end of an interval is wrong with probability at most `tail`. The interval comes from ranks.
// Where there are too few values for ranks to be that sure it is Student's. Either is as wide as a
// standard deviation of `least_deviation` would make it, since values can agree by luck. From a
// single value there is none, and its ends are NaN.
#pragma once

#include <stddef.h>

typedef struct {
    double estimate, low, high;
} Shift;

// The centre of `differences`, by Wilcoxon's signed ranks.
Shift shift_paired(const double *differences, size_t count, double tail, double least_deviation);
// The same, but where there are few values, wild ones do not cost it its highest ranks. Each end is
// a point at which the test just rejects, once the values very far from that point are left out.
// Which those are does not depend on their signs, so the test keeps its error rate.
Shift shift_paired_tamed(const double *differences, size_t count, double tail,
                         double least_deviation);
// From `before` to `after`, by Mann and Whitney's rank sums.
Shift shift_unpaired(const double *before, size_t before_count, const double *after,
                     size_t after_count, double tail, double least_deviation);
