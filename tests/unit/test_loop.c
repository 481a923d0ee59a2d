// The measuring loop between a made-up harness and a made-up instrument. No process is started.
#include "base/error.h"
#include "measure/pass.h"

enum { SIDES = 3 };

typedef struct {
    size_t void_trials;    // that the harness asks for at first
    bool fails_at_once;    // whenever two sides run together
    size_t failing_side;   // or 0 for none
    Detail failing_detail; // in which it fails
    bool loses_second;     // that side's second benchmark fails alone
    size_t runs[SIDES];
} Script;

static Script script;

static bool prepare(G_GNUC_UNUSED Suite *suite, G_GNUC_UNUSED Trial *trial,
                    G_GNUC_UNUSED GError **error)
{
    return true;
}

static void read_trial(G_GNUC_UNUSED Suite *suite, Trial *trial)
{
    trial->is_void = script.void_trials > 0;
    script.void_trials -= trial->is_void;
    for (const char *const *name = trial->benchmarks; !trial->failure && *name; name++) {
        Window *window = trial_add_window(trial, *name);
        window->iterations = 10;
        if (script.loses_second && trial->side == 1 && g_str_equal(*name, "second"))
            fail(&window->failure, TARE_ERROR_FAILED, "was skipped");
    }
}

static const Harness HARNESS = {"fake", .prepare = prepare, .read = read_trial};

static bool run(G_GNUC_UNUSED Instrument *instrument, Trial *const *trials, size_t count,
                G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < count; i++) {
        Trial *trial = trials[i];
        script.runs[trial->side]++;
        if ((script.fails_at_once && count > 1) ||
            (script.failing_side && trial->side == script.failing_side &&
             trial->detail == script.failing_detail))
            trial_fail(trial, "exited with status 1");
    }
    return true;
}

// The last side's second benchmark costs twice as much as all others.
static bool observe(G_GNUC_UNUSED Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, G_GNUC_UNUSED GError **error)
{
    bool is_slow = trial->side == SIDES - 1 && g_str_equal(window->name, "second");
    observation_add(observation, METRIC_INSTRUCTIONS, (is_slow ? 2000 : 1000) / window->iterations,
                    NULL);
    return true;
}

static void schedule_counts(G_GNUC_UNUSED const Pass *pass, const ScheduleOptions *options,
                            Schedule **schedules)
{
    schedules[0] = schedule_repeat(options);
}

static void schedule_profiles(G_GNUC_UNUSED const Pass *pass, const ScheduleOptions *options,
                              Schedule **schedules)
{
    schedules[0] = schedule_profile(options, false);
}

typedef struct {
    Spec *spec;
    Plan plan;
    Side sides[SIDES];
    Entry *entry;
    Instrument instrument;
} Bench;

static void ignore(G_GNUC_UNUSED const char *activity)
{
}

static void set_up(Bench *bench, G_GNUC_UNUSED const void *data)
{
    script = (Script){0};
    bench->spec = spec_new();
    bench->spec->name = g_strdup("suite");
    GPtrArray *specs = g_ptr_array_new_with_free_func((GDestroyNotify)spec_free);
    g_ptr_array_add(specs, bench->spec);
    bench->plan = (Plan){specs, selection_new(specs, (const char *[]){NULL}, 1, 1, NULL),
                         .family_size = 1, .show_progress = ignore};
    bench->instrument = (Instrument){MODE_INSTRUCTIONS, MARK_BY_REQUESTS, .ignores_load = true,
                                     .run = run, .observe = observe};
    Entry *entry = bench->entry = g_new0(Entry, 1);
    *entry = (Entry){&bench->plan,
                     bench->spec,
                     0,
                     SIDES,
                     .diagnostics = diagnostics_new(),
                     .harness = &HARNESS,
                     .unlisted_names = g_hash_table_new(NULL, NULL),
                     .is_warm = true};
    for (size_t side = 0; side < SIDES; side++) {
        bench->sides[side].root = (char *[]){"/a", "/b", "/c"}[side];
        bench->sides[side].temporary = bench->sides[side].root;
        entry->sides[side] = entry->stages[side].side = &bench->sides[side];
        entry->stages[side].spec = bench->spec;
        entry->stages[side].command = command_new((const char *[]){"program", NULL});
        entry->stages[side].command->directory = g_strdup(bench->sides[side].root);
        entry->runs[side] = run_new("tare");
        catalogue_init(&entry->suite.catalogues[side]);
        catalogue_add(&entry->suite.catalogues[side], "first");
        catalogue_add(&entry->suite.catalogues[side], "second");
    }
}

static void tear_down(Bench *bench, G_GNUC_UNUSED const void *data)
{
    diagnostics_free(bench->entry->diagnostics);
    entry_free(bench->entry);
    selection_free((Selection *)bench->plan.selection);
    g_ptr_array_unref((GPtrArray *)bench->plan.specs);
}

static Pass pass_of(Bench *bench, const char *const *names)
{
    return (Pass){bench->entry, {&bench->instrument, names}, schedule_counts};
}

static const char *const FIRST[] = {"first", NULL};
static const char *const BOTH[] = {"first", "second", NULL};

static double value_of(const Bench *bench, size_t side, const char *name)
{
    return metric_value(
        benchmark_metric(run_find(bench->entry->runs[side], name), METRIC_INSTRUCTIONS));
}

static void test_rounds_go_on_while_any_benchmark_wants_one(Bench *bench,
                                                            G_GNUC_UNUSED const void *data)
{
    Pass alone = pass_of(bench, FIRST);
    g_assert_true(pass_run(&alone, NULL));
    g_assert_cmpuint(script.runs[0], ==, 1);
    Pass together = pass_of(bench, BOTH);
    g_assert_true(pass_run(&together, NULL));
    g_assert_cmpuint(script.runs[0], ==, 1 + 4);
    g_assert_cmpfloat(value_of(bench, 2, "first"), ==, 100);
    g_assert_cmpfloat(value_of(bench, 2, "second"), ==, 200);
}

static void test_a_void_trial_is_run_again_on_every_side(Bench *bench,
                                                         G_GNUC_UNUSED const void *data)
{
    script.void_trials = 1;
    Pass pass = pass_of(bench, FIRST);
    g_assert_true(pass_run(&pass, NULL));
    g_assert_cmpmem(script.runs, sizeof script.runs, ((size_t[]){2, 2, 2}), sizeof script.runs);

    script.void_trials = SIZE_MAX;
    g_autoptr(GError) error = NULL;
    g_assert_false(pass_run(&pass, &error));
    g_assert_error(error, TARE_ERROR, TARE_ERROR_UNSUPPORTED);
}

static void test_sides_that_collide_take_turns(Bench *bench, G_GNUC_UNUSED const void *data)
{
    script.fails_at_once = true;
    Pass pass = pass_of(bench, FIRST);
    g_assert_true(pass_run(&pass, NULL));
    g_assert_cmpfloat(value_of(bench, 1, "first"), ==, 100);
    g_assert_true(bench->entry->no_duets_because || g_get_num_processors() == 1);
}

static void test_a_side_fails_alone(Bench *bench, G_GNUC_UNUSED const void *data)
{
    script.failing_side = 1;
    Pass together = pass_of(bench, BOTH);
    g_assert_true(pass_run(&together, NULL) && together.failed_together);
    g_assert_cmpuint(bench->entry->runs[0]->benchmarks->len, ==, 0);

    Pass pass = pass_of(bench, BOTH + 1);
    g_assert_true(pass_run(&pass, NULL));
    g_assert_cmpstr(run_find(bench->entry->runs[1], "second")->failure, ==, "exited with status 1");
    g_assert_cmpfloat(value_of(bench, 2, "second"), ==, 200);
}

static void test_a_benchmark_fails_alone(Bench *bench, G_GNUC_UNUSED const void *data)
{
    script.loses_second = true;
    Pass pass = pass_of(bench, BOTH);
    g_assert_true(pass_run(&pass, NULL));
    g_assert_cmpstr(run_find(bench->entry->runs[1], "second")->failure, ==, "was skipped");
    g_assert_cmpfloat(value_of(bench, 1, "first"), ==, 100);
    g_assert_cmpfloat(value_of(bench, 2, "second"), ==, 200);
}

static void test_a_round_for_a_profile_fails_nothing(Bench *bench, G_GNUC_UNUSED const void *data)
{
    script = (Script){.failing_side = 1, .failing_detail = DETAIL_PROFILE};
    Pass pass = pass_of(bench, FIRST);
    g_assert_true(pass_run(&pass, NULL));
    pass.schedule = schedule_profiles;
    g_assert_true(pass_run(&pass, NULL));
    g_assert_true(entry_is_sound(bench->entry, 1, "first"));
    g_assert_true(diagnostics_has(bench->entry->diagnostics, "no-profile"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(path, test) g_test_add(path, Bench, NULL, set_up, test, tear_down)
    ADD("/loop/rounds", test_rounds_go_on_while_any_benchmark_wants_one);
    ADD("/loop/void", test_a_void_trial_is_run_again_on_every_side);
    ADD("/loop/collision", test_sides_that_collide_take_turns);
    ADD("/loop/side-fails", test_a_side_fails_alone);
    ADD("/loop/benchmark-fails", test_a_benchmark_fails_alone);
    ADD("/loop/profile-fails", test_a_round_for_a_profile_fails_nothing);
    return g_test_run();
}
