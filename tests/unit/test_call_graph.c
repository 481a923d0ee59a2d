#include "instrument/count/skipped_nodes.h"

static GraphCall call(uint32_t caller, uint32_t callee, int64_t inclusive)
{
    return (GraphCall){.caller = caller, .callee = callee, .inclusive = {{inclusive}}};
}

static void test_shared_callee_is_split_by_what_each_call_cost(void)
{
    GraphNode nodes[] = {{}, {}, {{{10}}, .skipped = true}, {{{90}}, .skipped = true}};
    GraphCall calls[] = {call(0, 2, 25), call(1, 2, 75), call(2, 3, 90)};
    skipped_nodes_move(nodes, G_N_ELEMENTS(nodes), calls, G_N_ELEMENTS(calls));
    g_assert_cmpint(calls[0].taken.of[0], ==, 25);
    g_assert_cmpint(calls[1].taken.of[0], ==, 75);
    g_assert_cmpuint(nodes[3].entry, ==, 1);
}

static void test_cost_with_no_other_caller_stays(void)
{
    GraphNode nodes[] = {{{{5}}, .skipped = true}, {{{7}}, .skipped = true}, {}};
    GraphCall calls[] = {call(0, 1, 7), call(1, 2, 0)};
    skipped_nodes_move(nodes, G_N_ELEMENTS(nodes), calls, G_N_ELEMENTS(calls));
    g_assert_false(nodes[0].moved || nodes[1].moved);
}

static void test_random_graphs_keep_their_totals(void)
{
    enum { NODES = 12, CALLS = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        GraphNode nodes[NODES];
        GraphCall calls[CALLS];
        for (size_t i = 0; i < NODES; i++)
            nodes[i] = (GraphNode){{{g_rand_int_range(random, 0, 1000)}},
                                   .skipped = g_rand_int_range(random, 0, 4) > 0};
        for (size_t i = 0; i < CALLS; i++)
            calls[i] = call(g_rand_int_range(random, 0, NODES), g_rand_int_range(random, 0, NODES),
                            g_rand_int_range(random, 0, 3) * 100);
        skipped_nodes_move(nodes, NODES, calls, CALLS);

        int64_t balance = 0;
        for (size_t i = 0; i < NODES; i++) {
            balance += nodes[i].moved ? nodes[i].self.of[0] : 0;
            g_assert_true(!nodes[i].moved || !nodes[calls[nodes[i].entry].caller].moved);
        }
        for (size_t i = 0; i < CALLS; i++)
            balance -= nodes[calls[i].caller].moved ? 0 : calls[i].taken.of[0];
        g_assert_cmpint(balance, ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/call-graph/shared-callee",
                    test_shared_callee_is_split_by_what_each_call_cost);
    g_test_add_func("/call-graph/no-other-caller", test_cost_with_no_other_caller_stays);
    g_test_add_func("/call-graph/random", test_random_graphs_keep_their_totals);
    return g_test_run();
}
