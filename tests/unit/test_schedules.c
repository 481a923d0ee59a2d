// Budgets, and the schedules of profiles, observed values and traced calls, on made-up
// observations.
#include "schedule/budget.h"
#include "schedule/call_ranges.h"
#include "schedule/schedule.h"

typedef void Fill(Observation *observation, size_t side, size_t round);

// Gives two sides' rounds to the schedule until it wants no more, and returns them.
static GArray *drive(Schedule *schedule, Fill *fill, Benchmark *const *results)
{
    GArray *rounds = g_array_new(false, false, sizeof(Round));
    for (Round round; schedule->next(schedule, &round);) {
        g_assert_cmpuint(rounds->len, <, 10000);
        g_autoptr(Observation) base = observation_new();
        g_autoptr(Observation) head = observation_new();
        fill(base, 0, rounds->len);
        fill(head, 1, rounds->len);
        schedule->add(schedule, &round, (const Observation *[]){base, head});
        g_array_append_val(rounds, round);
    }
    if (results)
        schedule->finish(schedule, results);
    schedule_free(schedule);
    return rounds;
}

static void fill_profile(Observation *observation, size_t side, G_GNUC_UNUSED size_t round)
{
    observation->lacks_names = side == 1;
    observation->samples = side ? 1000 : 4000;
    observation->duration_ms = 100;
}

static void test_a_profile_that_lacks_names_is_taken_once_more(void)
{
    g_autoptr(GArray) rounds =
        drive(schedule_profile(&(ScheduleOptions){.side_count = 2}, true), fill_profile, NULL);
    const Round *taken = (const Round *)rounds->data;
    g_assert_cmpuint(rounds->len, ==, 2);
    g_assert_true(taken[0].detail == DETAIL_PROFILE && !taken[0].is_optional);
    g_assert_true(taken[1].detail == DETAIL_NAMED_PROFILE && taken[1].is_optional);
}

static void test_sampling_ends_with_enough_on_every_side_or_with_the_budget(void)
{
    ScheduleOptions options = {.side_count = 2};
    g_autoptr(GArray) enough = drive(schedule_samples(&options, 100000), fill_profile, NULL);
    g_autoptr(GArray) hurried = drive(schedule_samples(&options, 600), fill_profile, NULL);
    g_assert_cmpuint(enough->len, ==, samples_wanted(2) / 1000);
    g_assert_cmpuint(hurried->len, ==, 3);
    const Round *taken = (const Round *)hurried->data;
    g_assert_cmpuint(taken[0].turn.order[0], !=, taken[1].turn.order[0]);
}

static void fill_latency(Observation *observation, size_t side, size_t round)
{
    g_autoptr(Run) run = run_new("tare");
    Benchmark *holder = run_benchmark(run, "");
    Observed *latency = benchmark_add_observed(holder, "latency", "ns");
    latency->minimum = latency->maximum = (side ? 200 : 100) + (double)(round % 3);
    latency->count = 1;
    g_array_append_vals(latency->buckets, &(Bucket){latency->minimum, latency->maximum, 1}, 1);
    observation->values = g_ptr_array_ref(holder->observed);
}

static void test_only_gated_values_are_waited_for(void)
{
    g_autoptr(Spec) spec = spec_new();
    g_autoptr(Run) run = run_new("tare");
    Benchmark *results[] = {run_benchmark(run, "base"), run_benchmark(run, "head")};
    g_autoptr(GArray) shown =
        drive(schedule_values(&(ScheduleOptions){spec, 2}), fill_latency, results);
    g_assert_cmpuint(shown->len, ==, 1);
    g_assert_true(benchmark_metric(results[1], "latency.p99")->informative);

    spec_set_threshold(spec, "latency", 0.1);
    g_autoptr(GArray) judged =
        drive(schedule_values(&(ScheduleOptions){spec, 2}), fill_latency, results);
    g_assert_cmpuint(judged->len, >=, 5);
    g_assert_false(benchmark_metric(results[1], "latency.p99")->informative);
    g_assert_cmpfloat(metric_value(benchmark_metric(results[1], "latency.p50")), ==, 201);
}

static void fill_time(Observation *observation, size_t side, size_t round)
{
    observation->timing.wall_ns = (side ? 2000 : 1000) + (double)(round % 3);
    observation->bytes = 1000;
    observation->duration_ms = 60000;
}

static void test_benchmarks_that_share_trials_get_three_pairs_and_their_rates(void)
{
    g_autoptr(Spec) spec = spec_new();
    spec->budget_is_set = true;
    g_autoptr(Run) run = run_new("tare");
    Benchmark *results[] = {run_benchmark(run, "base"), run_benchmark(run, "head")};
    ScheduleOptions options = {spec, 2, .warms_itself = true, .shares_trials = true};
    g_autoptr(GArray) rounds = drive(schedule_timed(&options), fill_time, results);
    g_assert_cmpuint(rounds->len, ==, 3);
    g_assert_cmpfloat_with_epsilon(metric_value(benchmark_metric(results[1], "bytes_per_second")),
                                   5e8, 1e6);
}

static void test_calls_that_only_vary_are_left_out(void)
{
    CallRanges *ranges = call_ranges_new();
    g_autoptr(Run) run = run_new("tare");
    for (int64_t round = 0; round < 5; round++) {
        for (size_t side = 0; side < 2; side++) {
            g_autoptr(Run) scratch = run_new("tare");
            Benchmark *seen = run_benchmark(scratch, "");
            benchmark_add_calls(seen, "steady", NULL, NULL, 7 + (int64_t)side);
            benchmark_add_calls(seen, "noisy", NULL, NULL, 50 + round * 3 + (int64_t)side);
            benchmark_add_calls(seen, "noisy_but_more", NULL, NULL,
                                50 + round + 100 * (int64_t)side);
            call_ranges_add(ranges, side, seen->calls);
        }
    }
    Benchmark *head = run_benchmark(run, "head");
    call_ranges_finish(ranges, 1, head);
    g_assert_true(call_ranges_vary(ranges));
    g_assert_cmpuint(head->calls->len, ==, 2);
    g_assert_cmpstr(((CallTally *)head->calls->pdata[1])->function, ==, "noisy_but_more");
    call_ranges_free(ranges);
}

static void test_a_suite_divides_its_timing_unless_the_budget_is_set(void)
{
    Spec spec = {.budget_ms = 5000};
    const int64_t shares_ms[][2] = {{1, 5000},  {4, 5000},  {10, 2000},
                                    {40, 1000}, {120, 500}, {1000, 300}};
    for (size_t i = 0; i < G_N_ELEMENTS(shares_ms); i++)
        g_assert_cmpint(budget_share_ms(&spec, shares_ms[i][0]), ==, shares_ms[i][1]);
    g_assert_cmpint(budget_for_sides_us(&spec, 4), ==, 10000000);
    g_assert_cmpint(budget_spare_us(&spec, 2, 120), ==, 20000000);

    spec.budget_is_set = true;
    g_assert_cmpint(budget_share_ms(&spec, 1000), ==, 5000);
    g_assert_cmpint(budget_for_sides_us(&spec, 4), ==, 5000000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/schedules/names", test_a_profile_that_lacks_names_is_taken_once_more);
    g_test_add_func("/schedules/samples",
                    test_sampling_ends_with_enough_on_every_side_or_with_the_budget);
    g_test_add_func("/schedules/values", test_only_gated_values_are_waited_for);
    g_test_add_func("/schedules/shared-trials",
                    test_benchmarks_that_share_trials_get_three_pairs_and_their_rates);
    g_test_add_func("/schedules/calls", test_calls_that_only_vary_are_left_out);
    g_test_add_func("/schedules/budgets", test_a_suite_divides_its_timing_unless_the_budget_is_set);
    return g_test_run();
}
