#include "stats/summary.h"

#include <glib.h>
#include <math.h>

enum { FEWEST_FOR_QUARTILES = 8 };
static const double NORMAL_INTERQUARTILE_RANGE = 1.349;

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double *sorted_copy(const double *values, size_t count)
{
    double *sorted = g_memdup2(values, count * sizeof *values);
    if (count > 1)
        qsort(sorted, count, sizeof *sorted, ascending);
    return sorted;
}

double sorted_quantile(const double *sorted, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

double sample_median(const double *values, size_t count)
{
    g_autofree double *sorted = sorted_copy(values, count);
    return sorted_quantile(sorted, count, 0.5);
}

double sample_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / (double)count : NAN;
}

double sample_deviation(const double *values, size_t count)
{
    if (count < 2)
        return NAN;
    double mean = sample_mean(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (double)(count - 1));
}

double sample_spread(const double *values, size_t count)
{
    if (count < FEWEST_FOR_QUARTILES)
        return sample_deviation(values, count);
    g_autofree double *sorted = sorted_copy(values, count);
    return (sorted_quantile(sorted, count, 0.75) - sorted_quantile(sorted, count, 0.25)) /
           NORMAL_INTERQUARTILE_RANGE;
}
