// How often counts are repeated, on made-up programs.
#include "compare/judge.h"
#include "schedule/schedule.h"

typedef double Program(size_t side, World world, size_t run);

typedef struct {
    const char *name;
    Program *program;
    size_t side_count;
    Observation kind;
    const char *unsteady_because;
    size_t fewest_runs, most_runs;
    Sampling sampling;
    Verdict verdict;
    const char *cause;
    bool times_itself;
} Case;

static guint32 trial_seed;

// From 0 to 1, and the same for the same arguments.
static double luck(size_t side, unsigned world)
{
    guint32 seeds[] = {trial_seed, side, world};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    return g_rand_double(random);
}

#define PROGRAM(name, count)                                                                       \
    static double name(G_GNUC_UNUSED size_t side, G_GNUC_UNUSED World world,                       \
                       G_GNUC_UNUSED size_t run)                                                   \
    {                                                                                              \
        return count;                                                                              \
    }

PROGRAM(equal, 1e6 + 50 * world.layout)
PROGRAM(barely_more, 1e6 + 100.0 * side)
PROGRAM(two_percent_more, 1e6 + 2e4 * side + 200 * luck(0, world.layout))
PROGRAM(twelve_times, (side ? 12e5 : 1e5) + 300 * luck(0, world.layout))
PROGRAM(random_pivots, 1e6 * (1 + 0.1 * luck(side, world.random)))
PROGRAM(hashed_address, 1e6 * (1 + 0.1 * luck(side, world.layout)))
PROGRAM(lucky_and_slower, 1e6 * (1 + 0.2 * side + 0.03 * luck(side, world.layout)))
PROGRAM(jittery, 1e6 + 900 * luck(side, run) + 2000.0 * side)
PROGRAM(barely_jittery, 1e6 + 400 * luck(side, run))
PROGRAM(fills_a_time, (world.clock ? 25e4 : 1e6) + 1e5 * side)

#define STEADY                                                                                     \
    {                                                                                              \
        .trust = TRUST_FIXED_WORLD                                                                 \
    }
#define DRAWS                                                                                      \
    {                                                                                              \
        .trust = TRUST_FIXED_WORLD, .drew_random_bytes = true                                      \
    }
#define READS_CLOCK                                                                                \
    {                                                                                              \
        .trust = TRUST_FIXED_WORLD, .may_fill_time = true                                          \
    }

// clang-format off
static const Case CASES[] = {
    {"/repeat/alone", equal, 1, STEADY, NULL, 1, 1, SAMPLING_EXACT},
    {"/repeat/equal", equal, 2, STEADY, NULL, 1, 1, SAMPLING_EXACT},
    {"/repeat/barely-more", barely_more, 2, STEADY, NULL, 2, 2, SAMPLING_EXACT},
    {"/repeat/more", two_percent_more, 2, STEADY, NULL, 4, 4, SAMPLING_EXACT, VERDICT_REGRESSED},
    {"/repeat/many-sides", two_percent_more, 5, STEADY, NULL, 4, 4, SAMPLING_EXACT, VERDICT_REGRESSED},
    {"/repeat/much-more", twelve_times, 2, STEADY, NULL, 4, 4, SAMPLING_EXACT, VERDICT_REGRESSED},
    {"/repeat/random", random_pivots, 2, DRAWS, NULL, 13, 13, SAMPLING_WORLDS, VERDICT_INCONCLUSIVE,
     "random numbers"},
    {"/repeat/layout", hashed_address, 2, DRAWS, NULL, 13, 13, SAMPLING_WORLDS, VERDICT_INCONCLUSIVE,
     "memory layout"},
    {"/repeat/lucky-and-slower", lucky_and_slower, 2, STEADY, NULL, 5, 6, SAMPLING_WORLDS,
     VERDICT_REGRESSED, "memory layout"},
    {"/repeat/unsteady", jittery, 2, STEADY, "signals", 2, 2, SAMPLING_COUNTED, VERDICT_UNCHANGED,
     "signals"},
    {"/repeat/unsteady-and-close", barely_jittery, 2, STEADY, "signals", 1, 1, SAMPLING_COUNTED,
     VERDICT_UNCHANGED, "signals"},
    {"/repeat/reads-the-clock", barely_more, 2, READS_CLOCK, NULL, 2, 2, SAMPLING_EXACT},
    {"/repeat/fills-a-time", fills_a_time, 2, READS_CLOCK, NULL, 2, 2, SAMPLING_EXACT,
     VERDICT_REGRESSED, .times_itself = true},
    {"/repeat/callgrind-alone", equal, 1, {.trust = TRUST_NOT_ALONE}, NULL, 1, 1, SAMPLING_COUNTED},
    {"/repeat/calls-alone", equal, 1, {.trust = TRUST_REPEAT}, NULL, 2, 2, SAMPLING_EXACT},
    {"/repeat/no-worlds", two_percent_more, 2, {.trust = TRUST_USUALLY}, NULL, 3, 3, SAMPLING_EXACT,
     VERDICT_REGRESSED},
};
// clang-format on

// Returns the number of rounds. Each side's result is named by its number.
static size_t count(const Case *given, Run *run, Benchmark **results)
{
    g_autoptr(Spec) spec = spec_new();
    Schedule *schedule = schedule_repeat(&(ScheduleOptions){spec, given->side_count, 1});
    size_t rounds = 0;
    for (Round round; schedule->next(schedule, &round); rounds++) {
        g_assert_cmpuint(rounds, <, 100);
        g_autoptr(GPtrArray) seen =
            g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
        for (size_t side = 0; side < given->side_count; side++) {
            Observation *observation = observation_new();
            observation->trust = given->kind.trust;
            observation->drew_random_bytes = given->kind.drew_random_bytes;
            observation->may_fill_time = given->kind.may_fill_time;
            observation_add(observation, METRIC_INSTRUCTIONS,
                            given->program(side, round.world, rounds), given->unsteady_because);
            g_ptr_array_add(seen, observation);
        }
        schedule->add(schedule, &round, (const Observation *const *)seen->pdata);
    }
    for (size_t side = 0; side < given->side_count; side++)
        results[side] = run_benchmark(run, (char[]){(char)('0' + side), '\0'});
    schedule->finish(schedule, results);
    schedule_free(schedule);
    return rounds;
}

static Verdict verdict_of(Benchmark *const *results, size_t side)
{
    return judge_metric(results[0]->metrics->pdata[0], results[side]->metrics->pdata[0], true)
        .verdict;
}

static void test_case(const void *data)
{
    const Case *given = data;
    g_autoptr(Run) run = run_new("tare");
    Benchmark *results[MOST_SIDES] = {NULL};
    trial_seed = 1;
    size_t rounds = count(given, run, results);
    const Benchmark *last = results[given->side_count - 1];
    const Metric *metric = last->metrics->pdata[0];
    g_assert_cmpuint(rounds, >=, given->fewest_runs);
    g_assert_cmpuint(rounds, <=, given->most_runs);
    g_assert_cmpint(metric->sampling, ==, given->sampling);
    g_assert_cmpstr(metric->varies_because, ==, given->cause);
    g_assert_cmpint(last->times_itself, ==, given->times_itself);
    if (given->side_count > 1)
        g_assert_cmpint(verdict_of(results, given->side_count - 1), ==, given->verdict);
}

static void test_luck_seldom_passes_for_a_change(void)
{
    enum { TRIALS = 1000 };
    size_t alarms = 0;
    for (trial_seed = 0; trial_seed < TRIALS; trial_seed++) {
        g_autoptr(Run) run = run_new("tare");
        Benchmark *results[MOST_SIDES] = {NULL};
        count(&(Case){NULL, hashed_address, 2, STEADY}, run, results);
        alarms += verdict_is_change(verdict_of(results, 1));
    }
    g_test_message("%zu false alarms in %d", alarms, TRIALS);
    g_assert_cmpuint(alarms, <=, TRIALS / 200);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        g_test_add_data_func(CASES[i].name, &CASES[i], test_case);
    g_test_add_func("/repeat/false-alarms", test_luck_seldom_passes_for_a_change);
    return g_test_run();
}
