// Descriptions of one sample. Each gives NaN for a sample too small to have the property.
#pragma once

#include <stddef.h>

// A copy in ascending order.
double *sorted_copy(const double *values, size_t count);
// Interpolates between neighbours, as NumPy and R do by default. `fraction` is from 0 to 1.
double sorted_quantile(const double *sorted, size_t count, double fraction);

double sample_median(const double *values, size_t count);
double sample_mean(const double *values, size_t count);
double sample_deviation(const double *values, size_t count);
// The standard deviation that the middle half suggests, which outliers do not move. The plain one
// for samples too small to have a middle.
double sample_spread(const double *values, size_t count);
