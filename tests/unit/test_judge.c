#include "compare/judge.h"

#include <math.h>

// The rounds end at a NaN.
static Metric *metric_of(Sampling sampling, const double *rounds)
{
    Metric *metric = metric_new("cost", "count", MODE_INSTRUCTIONS, sampling);
    for (; !isnan(*rounds); rounds++)
        metric_add_round(metric, *rounds);
    return metric;
}
#define METRIC(sampling, ...) metric_of(sampling, (const double[]){__VA_ARGS__, NAN})

static Verdict verdict_of(const Metric *base, const Metric *head)
{
    return judge_metric(base, head, true).verdict;
}

static void test_exact_counts(void)
{
    static const struct {
        double base, head, threshold, least;
        bool higher_is_better;
        Verdict verdict;
    } cases[] = {
        {100, 103, 0.03, 0, false, VERDICT_REGRESSED},
        {1000, 1029, 0.03, 0, false, VERDICT_UNCHANGED},
        {103, 100, 0.03, 0, false, VERDICT_IMPROVED},
        {100, 103, 0.03, 0, true, VERDICT_IMPROVED},
        {103, 100, 0.03, 0, true, VERDICT_REGRESSED},
        {100, 100, 0, 0, false, VERDICT_UNCHANGED},
        {1e15, 1e15 + 1, 0, 0, false, VERDICT_REGRESSED},
        {0, 0, 0.01, 0, false, VERDICT_UNCHANGED},
        {0, 1, 0.01, 0, false, VERDICT_REGRESSED},
        {1, 0, 0.01, 0, false, VERDICT_IMPROVED},
        {0, 7, 0.01, 8, false, VERDICT_UNCHANGED},
        {0, 8, 0.01, 8, false, VERDICT_REGRESSED},
        {7, 0, 0.01, 8, false, VERDICT_UNCHANGED},
        {10, 17, 0.01, 8, false, VERDICT_UNCHANGED},
        {-10, -5, 0.01, 0, false, VERDICT_REGRESSED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Metric) base = METRIC(SAMPLING_EXACT, cases[i].base);
        g_autoptr(Metric) head = METRIC(SAMPLING_EXACT, cases[i].head);
        head->threshold = cases[i].threshold;
        head->least = cases[i].least;
        base->higher_is_better = head->higher_is_better = cases[i].higher_is_better;
        g_assert_cmpstr(verdict_name(verdict_of(base, head)), ==, verdict_name(cases[i].verdict));
    }
}

static void test_moving_counts_must_not_overlap(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_COUNTED, 100, 101, 104);
    g_autoptr(Metric) overlapping = METRIC(SAMPLING_COUNTED, 103, 105, 106);
    g_autoptr(Metric) apart = METRIC(SAMPLING_COUNTED, 105, 106, 107);
    g_assert_cmpint(verdict_of(base, overlapping), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of(base, apart), ==, VERDICT_REGRESSED);
}

static void test_unlike_things_are_incomparable(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_EXACT, 1);
    g_autoptr(Metric) head = METRIC(SAMPLING_EXACT, 2);
    char **members[] = {&head->engine, &head->conditions, &head->unit};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        char *own = *members[i];
        *members[i] = "other";
        g_assert_cmpint(verdict_of(base, head), ==, VERDICT_INCOMPARABLE);
        *members[i] = own;
    }
}

static void test_zero_time_is_incomparable(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_ALONE, 0, 0, 0);
    g_autoptr(Metric) head = METRIC(SAMPLING_ALONE, 1, 2, 3);
    Judgement judgement = judge_metric(base, head, false);
    g_assert_cmpint(judgement.verdict, ==, VERDICT_INCOMPARABLE);
    g_assert_nonnull(strstr(judgement.reason, "zero"));
}

static void test_one_timing_proves_nothing(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_IN_TURN, 1);
    g_autoptr(Metric) head = METRIC(SAMPLING_IN_TURN, 100);
    head->spent_ms = 4000;
    g_assert_cmpint(judge_metric(base, head, false).verdict, ==, VERDICT_INCONCLUSIVE);
    Judgement paired = judge_metric(base, head, true);
    g_assert_cmpint(paired.verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(paired.settling_budget_ms, ==, 50000);
}

static void test_two_pairs_ask_for_a_modest_budget(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_IN_TURN, 112, 100);
    g_autoptr(Metric) head = METRIC(SAMPLING_IN_TURN, 100, 112);
    head->spent_ms = 4000;
    g_assert_cmpint(judge_metric(base, head, true).settling_budget_ms, ==, 50000);
}

static void test_rounds_that_are_not_finite_are_incomparable(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_COUNTED, 1, 2);
    g_autoptr(Metric) head = metric_of(SAMPLING_COUNTED, (const double[]){NAN});
    const double rounds[] = {NAN, 1, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
        g_assert_cmpint(verdict_of(base, head), ==, VERDICT_INCOMPARABLE);
        metric_add_round(head, rounds[i]);
    }
}

static void test_pairing_cancels_drift(void)
{
    g_autoptr(Metric) base = METRIC(SAMPLING_DUET, 10, 20, 30, 40, 50, 60, 70, 80);
    g_autoptr(Metric) head = METRIC(SAMPLING_DUET, 11, 22, 33, 44, 55, 66, 77, 88);
    Judgement paired = judge_metric(base, head, true);
    g_assert_cmpint(paired.verdict, ==, VERDICT_REGRESSED);
    g_assert_cmpfloat_with_epsilon(paired.ratio, 1.1, 1e-9);
    g_assert_cmpstr(paired.method, ==, "duet");
    g_assert_cmpfloat_with_epsilon(paired.high * paired.low, pow(1.1, 2.15), 1e-9);

    Judgement apart = judge_metric(base, head, false);
    g_assert_cmpint(apart.verdict, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpstr(apart.method, ==, "unpaired");
}

// Luck is a little noise or, in one world of three, a jump by half.
static Verdict judge_worlds(GRand *random, size_t count, double factor, double jump)
{
    g_autoptr(Metric) base = metric_new_known("instructions", SAMPLING_WORLDS);
    g_autoptr(Metric) head = metric_new_known("instructions", SAMPLING_WORLDS);
    for (size_t i = 0; i < 2 * count; i++) {
        double luck = g_rand_double_range(random, 0.98, 1.02) + (g_rand_int(random) % 3 ? 0 : jump);
        metric_add_round(i % 2 ? head : base, 1e6 * luck * (i % 2 ? factor : 1));
    }
    return judge_metric(base, head, true).verdict;
}

static void test_luck_between_worlds_is_no_change(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int alarms = 0;
    int found = 0;
    for (size_t trial = 0; trial < 2000; trial++) {
        alarms += verdict_is_change(judge_worlds(random, 5 + trial % 8, 1, trial % 3 ? 0.5 : 0));
        found += judge_worlds(random, 12, 1.05, 0) == VERDICT_REGRESSED;
    }
    g_assert_cmpint(alarms, <=, 4);
    g_assert_cmpint(found, >=, 1980);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/judge/exact-counts", test_exact_counts);
    g_test_add_func("/judge/moving-counts", test_moving_counts_must_not_overlap);
    g_test_add_func("/judge/unlike-things", test_unlike_things_are_incomparable);
    g_test_add_func("/judge/zero-time", test_zero_time_is_incomparable);
    g_test_add_func("/judge/one-timing", test_one_timing_proves_nothing);
    g_test_add_func("/judge/two-pairs", test_two_pairs_ask_for_a_modest_budget);
    g_test_add_func("/judge/not-finite", test_rounds_that_are_not_finite_are_incomparable);
    g_test_add_func("/judge/pairing", test_pairing_cancels_drift);
    g_test_add_func("/judge/worlds", test_luck_between_worlds_is_no_change);
    return g_test_run();
}
