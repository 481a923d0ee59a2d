// A change in the mean time that the median hides, as when one run in ten becomes very slow.
#pragma once

#include "model/metric.h"

typedef struct {
    double base, head;       // means
    double ratio, low, high; // head over base, and its interval
    bool is_proven; // the mean moved by the threshold, and by that much more than the median
    bool is_likely; // so it seems, but from too few of the rare runs to be sure
} RareRuns;

// The rounds must pair up. If the sides are alike, `is_proven` holds in a given direction with
// probability at most `tail`, however wild the noise is.
RareRuns rare_runs_weigh(const Metric *base, const Metric *head, double median_ratio, double tail);
