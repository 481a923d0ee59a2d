#include "stats/critical.h"
#include "stats/shift.h"
#include "stats/summary.h"

#include <glib.h>
#include <math.h>

#define assert_close(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 1e-6)

// From scipy.stats 1.10: norm.isf and t.isf.
static void test_critical_values_match_scipy(void)
{
    assert_close(normal_critical(0.025), 1.9599639845);
    assert_close(normal_critical(1e-7), 5.1993375822);
    assert_close(student_critical(0.025, 1), 12.7062047364);
    assert_close(student_critical(0.025, 2), 4.3026527299);
    assert_close(student_critical(0.005, 5), 4.0321429836);
    assert_close(student_critical(0.0001, 8), 6.4419998226);
    assert_close(student_critical(0.025, 30), 2.0422724563);
    assert_close(student_critical(1e-6, 3), 103.2994680219);
}

// The usual tables give the largest statistic that rejects, which is one less.
static void test_rank_critical_values_match_the_tables(void)
{
    g_assert_cmpuint(signed_rank_critical(0.025, 5), ==, 0);
    g_assert_cmpuint(signed_rank_critical(0.025, 6), ==, 0 + 1);
    g_assert_cmpuint(signed_rank_critical(0.025, 10), ==, 8 + 1);
    g_assert_cmpuint(signed_rank_critical(0.005, 20), ==, 37 + 1);
    g_assert_cmpuint(signed_rank_critical(0.025, 50), ==, 434 + 1);
    g_assert_cmpuint(signed_rank_critical(0.025, 100), ==, 1955);
    g_assert_cmpuint(rank_sum_critical(0.025, 3, 3), ==, 0);
    g_assert_cmpuint(rank_sum_critical(0.025, 5, 10), ==, 8 + 1);
    g_assert_cmpuint(rank_sum_critical(0.025, 10, 10), ==, 23 + 1);
    g_assert_cmpuint(rank_sum_critical(0.005, 20, 20), ==, 105 + 1);
}

// Hollander and Wolfe's depression scores and membrane permeabilities, as in R's wilcox.test.
static void test_shifts_match_published_examples(void)
{
    const double differences[] = {0.952, -0.147, 1.022, 0.43, 0.62, 0.59, 0.49, -0.08, 0.01};
    Shift paired = shift_paired(differences, G_N_ELEMENTS(differences), 0.025, 0);
    assert_close(paired.estimate, 0.46);
    assert_close(paired.low, 0.01);
    assert_close(paired.high, 0.786);

    const double early[] = {1.15, 0.88, 0.90, 0.74, 1.21};
    const double at_term[] = {0.80, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46};
    Shift unpaired =
        shift_unpaired(early, G_N_ELEMENTS(early), at_term, G_N_ELEMENTS(at_term), 0.025, 0);
    assert_close(unpaired.estimate, 0.305);
    assert_close(unpaired.low, -0.15);
    assert_close(unpaired.high, 0.76);
}

static void test_few_values_get_students_interval(void)
{
    Shift shift = shift_paired((double[]){1, 2, 4}, 3, 0.01, 0);
    assert_close(shift.low, -3.8088283565);
    assert_close(shift.high, 8.4754950232);

    Shift lucky = shift_paired((double[]){1, 1, 1}, 3, 0.025, 0.5);
    assert_close(lucky.high, 1 + 4.3026527299 * 0.5 / sqrt(3));
    Shift ranked = shift_paired((double[9]){0}, 9, 0.025, 0.5);
    assert_close(ranked.high, 1.9599639845 * 0.5 / 3);
}

static void test_one_value_gives_no_interval(void)
{
    double many[500] = {0};
    g_assert_true(isnan(shift_paired((double[]){1}, 1, 0.025, 0.1).low));
    Shift shift = shift_unpaired(many, G_N_ELEMENTS(many), (double[]){1}, 1, 0.025, 0.1);
    assert_close(shift.estimate, 1);
    g_assert_true(isnan(shift.low));
}

static void test_selection_equals_sorting_every_average(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        double values[40];
        double averages[40 * 41 / 2];
        size_t count = g_rand_int_range(random, 6, G_N_ELEMENTS(values));
        for (size_t i = 0; i < count; i++)
            values[i] = trial % 2 ? g_rand_int_range(random, -3, 4) : g_rand_double(random) - 0.5;
        size_t total = 0;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = i; j < count; j++)
                averages[total++] = values[i] / 2 + values[j] / 2;
        }
        g_autofree double *sorted = sorted_copy(averages, total);
        uint64_t critical = signed_rank_critical(0.025, count);
        Shift shift = shift_paired(values, count, 0.025, 0);
        assert_close(shift.estimate, sorted_quantile(sorted, total, 0.5));
        g_assert_cmpfloat(shift.low, ==, sorted[critical - 1]);
        g_assert_cmpfloat(shift.high, ==, sorted[total - critical]);
    }
}

static void test_summaries(void)
{
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 1000};
    assert_close(sorted_quantile(values, 4, 0.25), 1.75);
    assert_close(sample_median(values, 9), 5);
    assert_close(sample_deviation(values, 3), 1);
    assert_close(sample_spread(values, 9), 4 / 1.349);
    g_assert_true(isnan(sample_median(values, 0)));
}

// Some values are wild, as when a process is unlucky in its addresses.
static double wild_noise(GRand *random, double wild_share)
{
    double normal =
        sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
    return g_rand_double(random) < wild_share ? g_rand_double_range(random, -30, 30) : 1.5 * normal;
}

static void test_taming_keeps_the_error_rate_and_gains_power(void)
{
    enum { TRIALS = 3000, COUNT = 22 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int errors = 0;
    int gained = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            values[i] = 2 + wild_noise(random, trial % 2 ? 0.15 : 0);
        Shift tamed = shift_paired_tamed(values, COUNT, 0.01, 0);
        errors += tamed.low > 2 || tamed.high < 2;
        gained += (tamed.low > 0) - (shift_paired(values, COUNT, 0.01, 0).low > 0);
    }
    g_test_message("%d errors, %d gained", errors, gained);
    g_assert_cmpint(errors, <=, TRIALS * 0.025);
    g_assert_cmpint(gained, >=, TRIALS * 0.05);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stats/critical-values", test_critical_values_match_scipy);
    g_test_add_func("/stats/rank-critical-values", test_rank_critical_values_match_the_tables);
    g_test_add_func("/stats/published-shifts", test_shifts_match_published_examples);
    g_test_add_func("/stats/few-values", test_few_values_get_students_interval);
    g_test_add_func("/stats/one-value", test_one_value_gives_no_interval);
    g_test_add_func("/stats/selection", test_selection_equals_sorting_every_average);
    g_test_add_func("/stats/summaries", test_summaries);
    g_test_add_func("/stats/taming", test_taming_keeps_the_error_rate_and_gains_power);
    return g_test_run();
}
