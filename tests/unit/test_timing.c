// The schedule of timings on a simulated machine, whose clock and noise come from a seed.
#include "compare/comparison.h"
#include "compare/ranking.h"
#include "schedule/schedule.h"

#include <math.h>

static const double WORK_NS = 40e6;
static const double VARIANT_STEPS[] = {0, 1, -2, 2, -1};

typedef struct {
    double ratio;                 // of head's work to base's
    double noise;                 // of one run in turn; a duet's runs have a seventh of it
    double first_bias;            // by which the side that starts is slower
    double sleep_ns[MOST_SIDES];  // by side
    double threads[MOST_SIDES];   // over which the work is spread; 0 for 1
    double extra_rss[MOST_SIDES]; // in bytes
    double load;         // the most time that a run queues for a core, as a share of its work
    double work_ns;      // 0 for WORK_NS
    double rare_factor;  // by which one of the head's runs in ten works longer
    double rare_wait_ns; // for which one of them in ten sleeps
    double count_ratio;  // of the head's instructions to the base's; 0 if they are not counted
    bool writes;
    int colliding_turn, failing_turn; // from 1: when duets are forbidden, and the head dropped
    double threshold;
    int64_t budget_ms;
    int64_t *spare_us;
    size_t family_size;
    Pairing pairing;
    bool is_single, has_default_budget;
    size_t
        variant_count; // sides, each `ratio` times the work of the one before it in VARIANT_STEPS
} Scenario;

typedef struct {
    Scenario scenario;
    GRand *random;
    int64_t clock_us, spent_ms;
    int turn_count, duet_count;
    Run *runs[MOST_SIDES];
} Trial;

static void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->random, g_rand_free);
    for (size_t side = 0; side < MOST_SIDES; side++)
        g_clear_pointer(&trial->runs[side], run_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

// Log-normal, with one run in twenty disturbed much more.
static double jitter(GRand *random, double noise)
{
    double normal =
        sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
    double burst = g_rand_double(random) < 0.05 ? 4 * g_rand_double(random) : 0;
    return exp(noise * (normal + burst));
}

static Timing simulate_run(Trial *trial, const Turn *turn, size_t side, double machine_speed)
{
    const Scenario *scenario = &trial->scenario;
    double noise = scenario->noise / (turn->sampling == SAMPLING_DUET ? 7 : 1);
    double cpu_ns = (scenario->work_ns ?: WORK_NS) * pow(scenario->ratio, VARIANT_STEPS[side]) *
                    machine_speed * jitter(trial->random, noise) *
                    (side == turn->order[0] ? 1 + scenario->first_bias : 1);
    bool is_rare = side && (scenario->rare_factor || scenario->rare_wait_ns) &&
                   g_rand_double(trial->random) < 0.1;
    cpu_ns *= is_rare ? scenario->rare_factor ?: 1 : 1;
    double threads = fmax(1, scenario->threads[side]);
    double queued_ns = WORK_NS * (scenario->load ?: scenario->noise) * g_rand_double(trial->random);
    return (Timing){
        .wall_ns = cpu_ns / threads + queued_ns + scenario->sleep_ns[side] +
                   is_rare * scenario->rare_wait_ns,
        .cpu_ns = cpu_ns,
        .peak_rss_bytes = (1e6 + scenario->extra_rss[side]) * jitter(trial->random, 0.02),
        .queued_ns = queued_ns,
        .thread_cpu_ns = cpu_ns - cpu_ns / threads,
        .is_solitary = threads == 1,
        .wrote_files = scenario->writes,
    };
}

static void take_turn(Trial *trial, const Round *round, Schedule *schedule)
{
    const Turn *turn = &round->turn;
    Observation observations[MOST_SIDES] = {0};
    const Observation *seen[MOST_SIDES] = {NULL};
    trial->turn_count++;
    trial->duet_count += turn->sampling == SAMPLING_DUET;
    double machine_speed = jitter(trial->random, trial->scenario.noise);
    for (size_t i = 0; i < turn->side_count; i++) {
        size_t side = turn->order[i];
        observations[side].timing = simulate_run(trial, turn, side, machine_speed);
        seen[side] = &observations[side];
        trial->clock_us += (int64_t)(seen[side]->timing.wall_ns / 1000);
    }
    if (trial->turn_count == trial->scenario.failing_turn)
        seen[1] = NULL;
    if (trial->turn_count == trial->scenario.colliding_turn)
        schedule->forbid_duets(schedule, "the sides fail when they run at the same time");
    else
        schedule->add(schedule, round, seen);
}

static Trial run_trial(Scenario scenario, uint32_t seed)
{
    scenario.ratio = scenario.ratio ?: 1;
    scenario.noise = scenario.noise ?: 0.033;
    Trial trial = {scenario, g_rand_new_with_seed(seed)};
    g_autoptr(Spec) spec = spec_new();
    spec->budget_is_set = !scenario.has_default_budget;
    if (spec->budget_is_set) {
        spec->budget_ms = scenario.budget_ms ?: 2500;
        spec_set_threshold(spec, "time", scenario.threshold ?: 0.01);
    }
    spec->pairing = scenario.pairing;
    ScheduleOptions options = {spec,
                               scenario.variant_count
                                   ?: scenario.is_single ? 1U
                                                         : 2U,
                               scenario.family_size,
                               .shares_directory = true,
                               .spare_us = scenario.spare_us,
                               .clock_us = &trial.clock_us,
                               .seed = seed + 1};
    Benchmark *results[MOST_SIDES] = {NULL};
    for (size_t side = 0; side < options.side_count; side++) {
        trial.runs[side] = run_new("tare");
        trial.runs[side]->session = g_strdup("session");
        Benchmark *result = results[side] = run_benchmark(trial.runs[side], "work");
        options.known[side] = result;
        if (scenario.count_ratio)
            metric_add_round(
                benchmark_take_metric(result, metric_new_known("instructions", SAMPLING_EXACT)),
                1e8 * (side ? scenario.count_ratio : 1));
    }
    Schedule *schedule = schedule_timed(&options);
    for (Round round; schedule->next(schedule, &round);)
        take_turn(&trial, &round, schedule);
    schedule->finish(schedule, results);
    schedule_free(schedule);
    trial.spent_ms = trial.clock_us / 1000;
    return trial;
}

static const Benchmark *result_of(const Trial *trial, size_t side)
{
    return run_find(trial->runs[side], "work");
}

static Judgement judge(const Trial *trial, const char *metric)
{
    return judge_metric(benchmark_metric(result_of(trial, 0), metric),
                        benchmark_metric(result_of(trial, 1), metric), true);
}

static Verdict overall(const Trial *trial)
{
    g_autoptr(Comparison) comparison = comparison_new(trial->runs[0], trial->runs[1], NULL);
    return comparison->verdict;
}

#define assert_noted(trial, words)                                                                 \
    g_assert_nonnull(strstr(result_of(trial, 1)->notes->pdata[0], words))

typedef struct {
    int verdicts[VERDICT_FAILED];
    int covered, stopped_early;
} Tally;

static Tally tally_trials(Scenario scenario, uint32_t first_seed, uint32_t count)
{
    Tally tally = {0};
    for (uint32_t seed = first_seed; seed < first_seed + count; seed++) {
        g_auto(Trial) trial = run_trial(scenario, seed);
        Judgement cpu = judge(&trial, "cpu_time");
        tally.verdicts[overall(&trial)]++;
        tally.covered += cpu.low <= trial.scenario.ratio && trial.scenario.ratio <= cpu.high;
        tally.stopped_early += trial.spent_ms < 2000;
    }
    return tally;
}

static void test_equal_sides_raise_no_alarm_despite_early_stops(void)
{
    // Short enough runs that there is time to look for rare slow ones, and to stop after that.
    Tally tally = tally_trials((Scenario){.work_ns = 5e6, .load = 0.005}, 1, 400);
    g_assert_cmpint(tally.verdicts[VERDICT_REGRESSED] + tally.verdicts[VERDICT_IMPROVED], <=, 2);
    g_assert_cmpint(tally.verdicts[VERDICT_UNCHANGED], >=, 380);
    g_assert_cmpint(tally.stopped_early, >=, 100);
    g_assert_cmpint(tally.covered, >=, 380);
}

static void test_small_change_is_found_and_covered(void)
{
    Tally tally = tally_trials((Scenario){.ratio = 1.02}, 1, 400);
    g_assert_cmpint(tally.verdicts[VERDICT_REGRESSED], >=, 396);
    g_assert_cmpint(tally.stopped_early, >=, 200);
    g_assert_cmpint(tally.covered, >=, 380);
}

// With a threshold far below the noise, only the intervals hold false alarms back.
static const Scenario UNGUARDED = {.threshold = 1e-6, .noise = 0.1, .pairing = PAIRING_IN_TURN};

static void test_false_regressions_stay_within_the_error_rate(void)
{
    Tally tally = tally_trials(UNGUARDED, 1, 1000);
    g_assert_cmpint(tally.verdicts[VERDICT_REGRESSED], <=, 1000 * USUAL_ERROR_RATE);
    g_assert_cmpint(tally.covered, >=, 970);
}

static void test_a_hundred_benchmarks_share_the_error_rate(void)
{
    Scenario scenario = UNGUARDED;
    scenario.family_size = 100;
    int alarmed_runs = 0;
    for (uint32_t run = 0; run < 20; run++)
        alarmed_runs += tally_trials(scenario, 100 * run, 100).verdicts[VERDICT_REGRESSED] > 0;
    g_assert_cmpint(alarmed_runs, <=, 1);

    Tally slower = tally_trials((Scenario){.ratio = 1.02, .family_size = 100}, 1, 100);
    g_assert_cmpint(slower.verdicts[VERDICT_REGRESSED], >=, 95);
}

static void test_going_first_is_not_a_change(void)
{
    for (int64_t budget_ms = 200; budget_ms <= 1000; budget_ms += 100) {
        Scenario scenario = {.noise = 0.001, .first_bias = 0.1, .budget_ms = budget_ms};
        Tally tally = tally_trials(scenario, 1, 20);
        g_assert_cmpint(tally.verdicts[VERDICT_REGRESSED] + tally.verdicts[VERDICT_IMPROVED], ==,
                        0);
    }
}

static void test_the_suggested_budget_settles_it(void)
{
    int doubts = 0;
    int settled = 0;
    for (uint32_t seed = 1; seed <= 30; seed++) {
        Scenario scenario = {.threshold = 0.03, .noise = 0.05, .pairing = PAIRING_IN_TURN};
        g_auto(Trial) first = run_trial(scenario, seed);
        g_assert_cmpint(first.spent_ms, <=, 2500 + 40);
        if (overall(&first) != VERDICT_INCONCLUSIVE)
            continue;
        doubts++;
        scenario.budget_ms = judge(&first, "cpu_time").settling_budget_ms;
        g_assert_cmpint(scenario.budget_ms, >, 2500);
        g_auto(Trial) second = run_trial(scenario, seed + 1000);
        settled += overall(&second) == VERDICT_UNCHANGED;
    }
    g_assert_cmpint(doubts, >=, 20);
    g_assert_cmpint(settled, >=, doubts * 0.9);
}

static void test_the_method_suits_the_benchmark(void)
{
    static const struct {
        Scenario scenario;
        Verdict verdict;
        const char *note;
    } cases[] = {
        {{.ratio = 1.05}, VERDICT_REGRESSED, "duets"},
        {{.ratio = 0.95}, VERDICT_IMPROVED, "duets"},
        {{.ratio = 1.35}, VERDICT_REGRESSED, "very large"},
        {{.ratio = 9}, VERDICT_REGRESSED, "very large"},
        {{.sleep_ns = {0, 5e6}}, VERDICT_REGRESSED, "it waits"},
        {{.sleep_ns = {0, 1e6}, .noise = 0.005}, VERDICT_REGRESSED, "it waits"},
        {{.sleep_ns = {0, 2e6}, .noise = 0.005, .load = 2}, VERDICT_REGRESSED, "it waits"},
        {{.load = 1}, VERDICT_UNCHANGED, "duets"},
        {{.threads = {2, 1}}, VERDICT_REGRESSED, "in parallel"},
        {{.threads = {1, 2}, .ratio = 1.2}, VERDICT_IMPROVED, "in parallel"},
        {{.ratio = 1.2, .writes = true}, VERDICT_REGRESSED, "write files"},
        {{.ratio = 1.2, .colliding_turn = 3}, VERDICT_REGRESSED, "at the same time"},
        {{.ratio = 1.2, .pairing = PAIRING_IN_TURN}, VERDICT_REGRESSED, "asked for"},
        {{.ratio = 9, .writes = true, .pairing = PAIRING_DUET}, VERDICT_REGRESSED, "duets"},
        {{.extra_rss = {0, 50e6}}, VERDICT_REGRESSED, "duets"},
        {{.extra_rss = {0, 1e6}}, VERDICT_UNCHANGED, "duets"},
        {{.ratio = 3, .noise = 0.01, .budget_ms = 550}, VERDICT_REGRESSED, "3 pairs"},
        {{.ratio = 3, .budget_ms = 1}, VERDICT_INCONCLUSIVE, "1 pair "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("case %zu", i);
        g_auto(Trial) trial = run_trial(cases[i].scenario, 1);
        g_assert_cmpstr(verdict_name(overall(&trial)), ==, verdict_name(cases[i].verdict));
        assert_noted(&trial, cases[i].note);
    }
}

static void test_when_a_side_is_dropped_the_other_goes_on(void)
{
    for (int turn = 1; turn <= 4; turn++) {
        g_auto(Trial) trial = run_trial((Scenario){.failing_turn = turn}, 1);
        g_assert_cmpuint(result_of(&trial, 1)->metrics->len, ==, 0);
        const Metric *wall = benchmark_metric(result_of(&trial, 0), "wall_time");
        g_assert_cmpint(wall->sampling, ==, SAMPLING_ALONE);
        g_assert_cmpuint(wall->rounds->len, >=, 10);
    }
}

static void test_one_side_stops_when_precise(void)
{
    g_auto(Trial) calm = run_trial((Scenario){.is_single = true, .noise = 0.001}, 1);
    g_assert_cmpint(calm.turn_count, ==, 11);
    const Metric *wall = benchmark_metric(result_of(&calm, 0), "wall_time");
    g_assert_cmpfloat_with_epsilon(metric_value(wall), WORK_NS, WORK_NS / 100);

    g_auto(Trial) noisy = run_trial((Scenario){.is_single = true, .noise = 0.1}, 1);
    g_assert_cmpint(noisy.spent_ms, >, 2400);
    g_assert_cmpint(noisy.spent_ms, <, 2520);
}

static int count_verdicts(Scenario scenario, Verdict verdict)
{
    scenario.has_default_budget = true;
    return tally_trials(scenario, 1, 50).verdicts[verdict];
}

static void test_a_default_budget_stretches_and_one_that_was_set_does_not(void)
{
    Scenario scenario = {.sleep_ns = {2e9, 4e9}, .count_ratio = 1, .has_default_budget = true};
    g_auto(Trial) stretched = run_trial(scenario, 1);
    g_assert_cmpint(overall(&stretched), ==, VERDICT_REGRESSED);
    g_assert_cmpint(stretched.turn_count, <=, 4);

    scenario.has_default_budget = false;
    g_auto(Trial) kept = run_trial(scenario, 1);
    g_assert_cmpint(overall(&kept), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(kept.turn_count, ==, 1);
}

static void test_stretching_has_a_cap_and_raises_few_alarms(void)
{
    Scenario wild = {.noise = 0.3,
                     .work_ns = 2e8,
                     .pairing = PAIRING_IN_TURN,
                     .count_ratio = 1,
                     .has_default_budget = true};
    int alarms = 0;
    int stretched = 0;
    for (uint32_t seed = 1; seed <= 300; seed++) {
        g_auto(Trial) trial = run_trial(wild, seed);
        g_assert_cmpint(trial.spent_ms, <, 62000);
        stretched += trial.spent_ms > 7000;
        alarms += overall(&trial) == VERDICT_REGRESSED;
    }
    g_assert_cmpint(stretched, >, 100);
    g_assert_cmpint(alarms, <=, 3);
}

static void test_the_budgets_of_a_suite_stretch_by_a_fixed_time_in_all(void)
{
    enum { BENCHMARKS = 30, BUDGET_MS = 5000, SPARE_MS = 20000, TURN_MS = 600 };
    int64_t spare_us = SPARE_MS * 1000LL, spent_ms = 0;
    Scenario wild = {.noise = 0.3,
                     .work_ns = 2e8,
                     .pairing = PAIRING_IN_TURN,
                     .count_ratio = 1,
                     .has_default_budget = true,
                     .spare_us = &spare_us};
    for (uint32_t seed = 1; seed <= BENCHMARKS; seed++) {
        g_auto(Trial) trial = run_trial(wild, seed);
        spent_ms += trial.spent_ms;
    }
    g_assert_cmpint(spare_us, <, SPARE_MS * 1000LL / 4);
    g_assert_cmpint(spent_ms, <=, BENCHMARKS * BUDGET_MS + SPARE_MS + TURN_MS);
}

static void test_rare_slow_runs_are_a_regression(void)
{
    Scenario busy = {.work_ns = 2e6, .rare_factor = 21, .count_ratio = 1};
    g_assert_cmpint(count_verdicts(busy, VERDICT_REGRESSED), ==, 50);
    Scenario longer = {.work_ns = 30e6, .rare_factor = 5, .count_ratio = 1};
    g_assert_cmpint(count_verdicts(longer, VERDICT_REGRESSED), >=, 49);
    Scenario waiting = {.work_ns = 5e6, .rare_wait_ns = 100e6, .count_ratio = 1};
    g_assert_cmpint(count_verdicts(waiting, VERDICT_REGRESSED), >=, 47);
}

static void test_a_conflict_with_the_count_earns_more_pairs(void)
{
    Scenario cheap = {.count_ratio = 1.033, .pairing = PAIRING_IN_TURN, .work_ns = 1e8};
    g_assert_cmpint(count_verdicts(cheap, VERDICT_UNCHANGED), >=, 49);
    Scenario real = {.count_ratio = 1.02, .ratio = 1.02};
    g_assert_cmpint(count_verdicts(real, VERDICT_REGRESSED), ==, 50);
    Scenario hidden = {
        .count_ratio = 0.9, .ratio = 1.05, .pairing = PAIRING_IN_TURN, .work_ns = 1e8};
    g_assert_cmpint(count_verdicts(hidden, VERDICT_REGRESSED), >=, 48);
    g_auto(Trial) narrow =
        run_trial((Scenario){.count_ratio = 0.9, .ratio = 1.05, .has_default_budget = true}, 1);
    g_assert_cmpint(narrow.duet_count, >=, 22);
}

static bool is_ranked_rightly(const Trial *trial)
{
    static const size_t FROM_FASTEST[] = {2, 4, 0, 1, 3};
    Record record = {.run_count = G_N_ELEMENTS(FROM_FASTEST)};
    memcpy(record.runs, trial->runs, sizeof record.runs);
    g_autoptr(GPtrArray) rankings = rankings_of_sides(&record);
    const GArray *placings = ((const Ranking *)rankings->pdata[0])->placings;
    bool is_right = placings->len == record.run_count;
    for (size_t i = 0; is_right && i < placings->len; i++) {
        const Placing *placing = &g_array_index(placings, Placing, i);
        is_right = placing->run == trial->runs[FROM_FASTEST[i]] && placing->rank == i + 1;
    }
    return is_right;
}

static void test_five_variants_two_percent_apart_are_ranked(void)
{
    int right = 0;
    for (uint32_t seed = 1; seed <= 100; seed++) {
        g_auto(Trial) trial = run_trial(
            (Scenario){.variant_count = 5, .ratio = 1.02, .has_default_budget = true}, seed);
        right += is_ranked_rightly(&trial);
    }
    g_assert_cmpint(right, >=, 95);
}

static void test_variants_share_the_error_rate(void)
{
    Scenario scenario = UNGUARDED;
    scenario.variant_count = 5;
    int alarmed = 0;
    for (uint32_t seed = 1; seed <= 300; seed++) {
        g_auto(Trial) trial = run_trial(scenario, seed);
        Verdict worst = VERDICT_UNCHANGED;
        for (size_t side = 1; side < scenario.variant_count; side++) {
            g_autoptr(Comparison) one = comparison_new(trial.runs[0], trial.runs[side], NULL);
            worst = verdict_worse(worst, one->verdict);
        }
        alarmed += worst == VERDICT_REGRESSED;
    }
    g_assert_cmpint(alarmed, <=, 300 * USUAL_ERROR_RATE);
}

static void test_the_other_variants_stay_paired_when_one_is_dropped(void)
{
    g_auto(Trial) trial =
        run_trial((Scenario){.variant_count = 4, .ratio = 1.05, .failing_turn = 3}, 1);
    g_assert_cmpuint(result_of(&trial, 1)->metrics->len, ==, 0);
    g_autoptr(Comparison) faster = comparison_new(trial.runs[0], trial.runs[2], NULL);
    g_autoptr(Comparison) slower = comparison_new(trial.runs[0], trial.runs[3], NULL);
    g_assert_cmpint(faster->verdict, ==, VERDICT_IMPROVED);
    g_assert_cmpint(slower->verdict, ==, VERDICT_REGRESSED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/timing/equal-sides", test_equal_sides_raise_no_alarm_despite_early_stops);
    g_test_add_func("/timing/small-change", test_small_change_is_found_and_covered);
    g_test_add_func("/timing/error-rate", test_false_regressions_stay_within_the_error_rate);
    g_test_add_func("/timing/many-benchmarks", test_a_hundred_benchmarks_share_the_error_rate);
    g_test_add_func("/timing/going-first", test_going_first_is_not_a_change);
    g_test_add_func("/timing/suggested-budget", test_the_suggested_budget_settles_it);
    g_test_add_func("/timing/method", test_the_method_suits_the_benchmark);
    g_test_add_func("/timing/dropped-side", test_when_a_side_is_dropped_the_other_goes_on);
    g_test_add_func("/timing/one-side", test_one_side_stops_when_precise);
    g_test_add_func("/timing/stretch",
                    test_a_default_budget_stretches_and_one_that_was_set_does_not);
    g_test_add_func("/timing/cap", test_stretching_has_a_cap_and_raises_few_alarms);
    g_test_add_func("/timing/suite", test_the_budgets_of_a_suite_stretch_by_a_fixed_time_in_all);
    g_test_add_func("/timing/rare-runs", test_rare_slow_runs_are_a_regression);
    g_test_add_func("/timing/conflict", test_a_conflict_with_the_count_earns_more_pairs);
    g_test_add_func("/timing/ranking", test_five_variants_two_percent_apart_are_ranked);
    g_test_add_func("/timing/variants", test_variants_share_the_error_rate);
    g_test_add_func("/timing/dropped-variant",
                    test_the_other_variants_stay_paired_when_one_is_dropped);
    return g_test_run();
}
