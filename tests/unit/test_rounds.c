#include "measure/rounds.h"

typedef struct {
    const char *name;
    double base[ROUNDS_AT_MOST], head[ROUNDS_AT_MOST]; // a 0 repeats the first
    bool unsteady;
    size_t rounds;
    Sampling sampling;
} Case;

static const Case CASES[] = {
    {"/rounds/equal-sides-run-once", {1000}, {1000}, false, 1, SAMPLING_EXACT},
    {"/rounds/a-difference-is-confirmed", {1000}, {1001}, false, 2, SAMPLING_EXACT},
    {"/rounds/unsteady-is-never-exact", {1000}, {1000}, true, 3, SAMPLING_COUNTED},
    {"/rounds/an-unsteady-verdict-needs-more", {1000}, {1100}, true, 5, SAMPLING_COUNTED},
    {"/rounds/one-side-moves", {1000}, {1100, 1101}, false, 5, SAMPLING_COUNTED},
    {"/rounds/a-close-verdict", {1000}, {1009, 1012}, false, ROUNDS_AT_MOST, SAMPLING_COUNTED},
};

static void test_case(const void *data)
{
    const Case *given = data;
    g_autoptr(Spec) spec = spec_new();
    spec->name = g_strdup("benchmark");
    g_autoptr(Run) base = run_new("tare");
    g_autoptr(Run) head = run_new("tare");
    Job job = {.spec = spec, .sides = {{.run = base}, {.run = head}}, .side_count = 2};

    size_t rounds = 0;
    const Metric *metrics[MAX_SIDES];
    do {
        for (size_t side = 0; side < MAX_SIDES; side++) {
            const double *values = side ? given->head : given->base;
            metrics[side] = rounds_add(&job, side, NULL, "instructions", "count", MODE_INSTRUCTIONS,
                                       values[rounds] ?: values[0], !given->unsteady);
        }
        rounds++;
    } while (rounds_wanted(&job, MODE_INSTRUCTIONS, NULL));

    g_assert_cmpuint(rounds, ==, given->rounds);
    g_assert_cmpint(metrics[0]->sampling, ==, given->sampling);
    g_assert_cmpint(metrics[1]->sampling, ==, given->sampling);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        g_test_add_data_func(CASES[i].name, &CASES[i], test_case);
    return g_test_run();
}
