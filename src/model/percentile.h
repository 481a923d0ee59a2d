// Percentiles of the values that a benchmark observed.
#pragma once

#include "model/run.h"

// The least value that at least `fraction` of the observations do not exceed, rounded to its
// bucket's edge nearer zero.
double observed_percentile(const Observed *observed, double fraction);
