#include "compare/history.h"

#include <math.h>

enum { POINTS = 60, STEP_AT = 25, TRIALS = 200 };
static const double THRESHOLD = 0.03;

// Timings with 2% of noise, `step` at STEP_AT, and `slope` at every point.
static GArray *noisy_points(GRand *random, double step, double slope)
{
    GArray *points = g_array_new(false, false, sizeof(Point));
    for (int i = 0; i < POINTS; i++) {
        double normal =
            sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
        Point point = {NULL, 1000 * exp(0.02 * normal + slope * i) * (i >= STEP_AT ? step : 1)};
        g_array_append_val(points, point);
    }
    return points;
}

typedef struct {
    int right_steps, wrong_steps, drifts;
} Findings;

static Findings run_trials(double step, double slope)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Findings findings = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GArray) points = noisy_points(random, step, slope);
        findings.drifts += history_find_changes(points, THRESHOLD, false) != 0;
        for (int i = 0; i < POINTS; i++) {
            if (g_array_index(points, Point, i).step)
                ++*(i == STEP_AT && step != 1 ? &findings.right_steps : &findings.wrong_steps);
        }
    }
    return findings;
}

static void test_noise_alone_is_neither_step_nor_drift(void)
{
    Findings findings = run_trials(1, 0);
    g_assert_cmpint(findings.wrong_steps, <=, TRIALS / 20);
    g_assert_cmpint(findings.drifts, <=, TRIALS / 20);
}

static void test_a_step_is_placed_at_its_commit(void)
{
    Findings findings = run_trials(1.15, 0);
    g_assert_cmpint(findings.right_steps, >=, TRIALS * 95 / 100);
    g_assert_cmpint(findings.drifts, <=, TRIALS / 20);
}

static void test_a_slope_is_drift(void)
{
    g_assert_cmpint(run_trials(1, 0.002).drifts, >=, TRIALS * 90 / 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/history/noise", test_noise_alone_is_neither_step_nor_drift);
    g_test_add_func("/history/step", test_a_step_is_placed_at_its_commit);
    g_test_add_func("/history/drift", test_a_slope_is_drift);
    return g_test_run();
}
