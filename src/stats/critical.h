// Critical values of the test statistics. `tail` is a one-sided probability, below one half.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The half-width of a 95% interval, in standard errors.
static const double NORMAL_95_PERCENT = 1.96;

// The value that is exceeded with probability `tail`.
double normal_critical(double tail);
double student_critical(double tail, size_t degrees_of_freedom);

// The largest k for which the statistic is below k with probability at most `tail`. It is 0 when
// the samples are too small for any outcome to be that rare. Exact for small samples; for large
// ones the normal approximation, which errs on the safe side.
uint64_t signed_rank_critical(double tail, size_t count);
uint64_t rank_sum_critical(double tail, size_t first_count, size_t second_count);
