#include "stats/shift.h"

#include "stats/critical.h"
#include "stats/summary.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

// The table of rows[i] + columns[j], both ascending. It is never built, being quadratic in size.
typedef struct {
    const double *rows, *columns;
    size_t row_count, column_count;
    bool triangular; // only j >= i
} Sums;

typedef struct {
    uint64_t count; // of sums at or below the pivot
    double below;   // the largest of those
    double above;   // the smallest of the others
} Split;

static Split sums_split(const Sums *sums, double pivot)
{
    Split split = {0, -INFINITY, INFINITY};
    size_t end = sums->column_count;
    for (size_t i = 0; i < sums->row_count; i++) {
        while (end > 0 && sums->rows[i] + sums->columns[end - 1] > pivot)
            end--;
        size_t start = sums->triangular ? i : 0;
        if (end > start) {
            split.count += end - start;
            split.below = MAX(split.below, sums->rows[i] + sums->columns[end - 1]);
        }
        if (MAX(start, end) < sums->column_count)
            split.above = MIN(split.above, sums->rows[i] + sums->columns[MAX(start, end)]);
    }
    return split;
}

// The sum of that rank, counting from 1.
static double sums_select(const Sums *sums, uint64_t rank)
{
    double low = sums->rows[0] + sums->columns[0];
    double high = sums->rows[sums->row_count - 1] + sums->columns[sums->column_count - 1];
    while (low < high) {
        double middle = low / 2 + high / 2;
        Split split = sums_split(sums, middle < high ? MAX(middle, low) : low);
        if (split.count >= rank)
            high = split.below;
        else
            low = split.above;
    }
    return low;
}

static Shift sums_shift(const Sums *sums, uint64_t critical)
{
    uint64_t rows = sums->row_count;
    uint64_t total = sums->triangular ? rows * (rows + 1) / 2 : rows * sums->column_count;
    return (Shift){
        .estimate = (sums_select(sums, (total + 1) / 2) + sums_select(sums, total / 2 + 1)) / 2,
        .low = critical ? sums_select(sums, critical) : NAN,
        .high = critical ? sums_select(sums, total + 1 - critical) : NAN,
    };
}

static double *sorted_multiples(const double *values, size_t count, double factor)
{
    g_autofree double *multiples = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        multiples[i] = values[i] * factor;
    return sorted_copy(multiples, count);
}

static double variance_of_mean(const double *values, size_t count, double least_deviation)
{
    return pow(fmax(sample_deviation(values, count), least_deviation), 2) / (double)count;
}

static Shift with_margin(double estimate, double mean, double margin)
{
    return (Shift){estimate, fmin(estimate, mean - margin), fmax(estimate, mean + margin)};
}

static Shift at_least(Shift shift, double margin)
{
    return (Shift){shift.estimate, fmin(shift.low, shift.estimate - margin),
                   fmax(shift.high, shift.estimate + margin)};
}

Shift shift_paired(const double *differences, size_t count, double tail, double least_deviation)
{
    if (count == 0)
        return (Shift){NAN, NAN, NAN};
    g_autofree double *halves = sorted_multiples(differences, count, 0.5);
    Sums averages = {halves, halves, count, count, .triangular = true};
    uint64_t critical = signed_rank_critical(tail, count);
    Shift shift = sums_shift(&averages, critical);
    if (count < 2)
        return shift;
    if (critical)
        return at_least(shift, normal_critical(tail) * least_deviation / sqrt((double)count));

    double error = sqrt(variance_of_mean(differences, count, least_deviation));
    return with_margin(shift.estimate, sample_mean(differences, count),
                       student_critical(tail, count - 1) * error);
}

enum { FEWEST_TO_TAME = 12, MOST_TO_TAME = 64, TAMING_STEPS = 3 };
// In median distances from the point that is tested. Fewer would cost power under normal noise.
static const double WILD_DISTANCE = 4;

// `all` if too few are left for ranks, or none is wild.
static Shift shift_near(double centre, Shift all, const double *differences, size_t count,
                        double tail, double least_deviation)
{
    double values[MOST_TO_TAME] = {0};
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(differences[i] - centre);
    double reach = WILD_DISTANCE * fmax(sample_median(values, count), least_deviation);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(differences[i] - centre) <= reach)
            values[kept++] = differences[i];
    }
    return kept < count && exp2(-(double)kept) <= tail
               ? shift_paired(values, kept, tail, least_deviation)
               : all;
}

Shift shift_paired_tamed(const double *differences, size_t count, double tail,
                         double least_deviation)
{
    Shift all = shift_paired(differences, count, tail, least_deviation);
    if (count < FEWEST_TO_TAME || count > MOST_TO_TAME)
        return all;
    Shift shift = shift_near(all.estimate, all, differences, count, tail, least_deviation);
    // An end only ever moves outwards, so that it errs on the safe side if it does not come to
    // rest.
    for (int step = 0; step < TAMING_STEPS; step++) {
        double low = shift_near(shift.low, all, differences, count, tail, least_deviation).low;
        double high = shift_near(shift.high, all, differences, count, tail, least_deviation).high;
        if (low >= shift.low && high <= shift.high)
            break;
        shift = (Shift){shift.estimate, fmin(shift.low, low), fmax(shift.high, high)};
    }
    return shift;
}

Shift shift_unpaired(const double *before, size_t before_count, const double *after,
                     size_t after_count, double tail, double least_deviation)
{
    if (before_count == 0 || after_count == 0)
        return (Shift){NAN, NAN, NAN};
    g_autofree double *rows = sorted_multiples(before, before_count, -1);
    g_autofree double *columns = sorted_copy(after, after_count);
    Sums differences = {rows, columns, before_count, after_count};
    bool has_single = before_count < 2 || after_count < 2;
    uint64_t critical = has_single ? 0 : rank_sum_critical(tail, before_count, after_count);
    Shift shift = sums_shift(&differences, critical);
    if (has_single)
        return shift;
    if (critical)
        return at_least(shift, normal_critical(tail) * least_deviation *
                                   sqrt(1 / (double)before_count + 1 / (double)after_count));

    // Welch's degrees of freedom, rounded down.
    double first = variance_of_mean(before, before_count, least_deviation);
    double second = variance_of_mean(after, after_count, least_deviation);
    double degrees = pow(first + second, 2) / (first * first / (double)(before_count - 1) +
                                               second * second / (double)(after_count - 1));
    return with_margin(
        shift.estimate, sample_mean(after, after_count) - sample_mean(before, before_count),
        student_critical(tail, (size_t)fmax(1, degrees + 1e-9)) * sqrt(first + second));
}
