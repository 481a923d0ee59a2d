#include "stats/critical.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

enum {
    BISECTIONS = 48,
    MOST_DEGREES_OF_FREEDOM = 1000,
    MOST_EXACT_PAIRS = 60,
    MOST_EXACT_DIFFERENCES = 2500,
};

double normal_critical(double tail)
{
    double low = 0;
    double high = 40;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / G_SQRT2) / 2 > tail ? &low : &high) = middle;
    }
    return high;
}

// P(|T| < t), where angle = atan(t / sqrt(degrees)): Abramowitz and Stegun, 26.7.3 and 26.7.4.
static double student_central(double angle, size_t degrees)
{
    bool odd = degrees % 2;
    double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double student_critical(double tail, size_t degrees_of_freedom)
{
    size_t degrees = MIN(degrees_of_freedom, MOST_DEGREES_OF_FREEDOM);
    double low = 0;
    double high = G_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(student_central(middle, degrees) < 1 - 2 * tail ? &low : &high) = middle;
    }
    return sqrt((double)degrees) * tan(high);
}

// `ways[k]` of `total` equally likely outcomes give the statistic the value k.
static uint64_t exact_critical(double tail, const double *ways, size_t size, double total)
{
    double below = 0;
    size_t k = 0;
    while (k < size && (below += ways[k]) <= tail * total)
        k++;
    return k;
}

static uint64_t approximate_critical(double tail, double mean, double variance)
{
    return (uint64_t)fmax(0, mean - normal_critical(tail) * sqrt(variance) + 0.5);
}

uint64_t signed_rank_critical(double tail, size_t count)
{
    double n = (double)count;
    if (count > MOST_EXACT_PAIRS)
        return approximate_critical(tail, n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24);

    // The coefficients of the product of (1 + q^rank), as far as the median.
    size_t size = count * (count + 1) / 4 + 1;
    g_autofree double *ways = g_new0(double, size);
    ways[0] = 1;
    for (size_t rank = 1; rank <= count; rank++) {
        for (size_t k = size - 1; k >= rank; k--)
            ways[k] += ways[k - rank];
    }
    return exact_critical(tail, ways, size, exp2(n));
}

uint64_t rank_sum_critical(double tail, size_t first_count, size_t second_count)
{
    size_t fewer = MIN(first_count, second_count);
    size_t more = MAX(first_count, second_count);
    double differences = (double)fewer * (double)more;
    if (differences > MOST_EXACT_DIFFERENCES)
        return approximate_critical(tail, differences / 2,
                                    differences * (double)(fewer + more + 1) / 12);

    // The Gaussian binomial coefficient: the product of (1 - q^(more + i)) / (1 - q^i).
    size_t size = fewer * more / 2 + 1;
    g_autofree double *ways = g_new0(double, size);
    ways[0] = 1;
    double total = 1;
    for (size_t i = 1; i <= fewer; i++) {
        for (size_t k = size - 1; k >= more + i; k--)
            ways[k] -= ways[k - more - i];
        for (size_t k = i; k < size; k++)
            ways[k] += ways[k - i];
        total = total * (double)(more + i) / (double)i;
    }
    return exact_critical(tail, ways, size, total);
}
