#include "model/profile_edit.h"
#include "model/runtime_code.h"
#include "profile_fixtures.h"

enum { RANDOM_PROFILES = 50, DEEP = 100000 };

static void assert_stacks(const Profile *profile, const char *expected)
{
    g_autofree char *actual = fixture_describe(profile);
    g_assert_cmpstr(actual, ==, expected);
}

static void test_recursion_is_counted_once(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "main;a@a.c:1;b;a@a.c:1;b;a@a.c:2", 5);
    fixture_add(profile, "main;a@a.c:1;b", 2);
    fixture_add(profile, "main", 1);
    g_assert_cmpint(fixture_cost(profile, "a").self, ==, 5);
    g_assert_cmpint(fixture_cost(profile, "a").total, ==, 7);
    g_assert_cmpint(fixture_cost(profile, "main").total, ==, 8);

    g_autoptr(GArray) lines = profile_line_costs(profile, 0);
    g_assert_cmpuint(g_array_index(lines, LineCost, 1).line, ==, 1);
    g_assert_cmpint(g_array_index(lines, LineCost, 1).total, ==, 7);
    g_autoptr(GArray) calls = profile_call_costs(profile, 0);
    g_assert_cmpuint(calls->len, ==, 3);
    g_assert_cmpint(g_array_index(calls, CallCost, 1).total, ==, 7);
    g_assert_cmpint(g_array_index(calls, CallCost, 2).total, ==, 5);
}

static void test_recursive_edges_are_counted_once(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "main", 1);
    fixture_add(profile, "fib", 60);
    fixture_add(profile, "fib;+add", 30);
    fixture_add(profile, "log", 9);
    fixture_add_edge(profile, "main", "fib", 99);
    fixture_add_edge(profile, "fib", "fib", 700);
    fixture_add_edge(profile, "fib;+add", "log", 9);
    g_assert_cmpint(fixture_cost(profile, "main").total, ==, 100);
    g_assert_cmpint(fixture_cost(profile, "fib").total, ==, 99);
    g_assert_cmpint(fixture_cost(profile, "add").total, ==, 39);
}

static void test_a_graph_that_is_all_cycle_keeps_its_cost(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "a", 10);
    fixture_add(profile, "b", 20);
    fixture_add_edge(profile, "a", "b", 500);
    fixture_add_edge(profile, "b", "a", 490);
    g_assert_cmpint(fixture_cost(profile, "a").total, ==, 30);
    g_assert_cmpint(fixture_cost(profile, "b").total, <=, 30);
    g_autoptr(Profile) stacks = profile_with_stacks(profile);
    g_assert_cmpint(fixture_cost(stacks, "a").self, ==, 10);
    g_assert_cmpint(fixture_cost(stacks, "b").self, ==, 20);
}

static void test_stacks_are_estimated_in_proportion(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "shared;+inner", 100);
    fixture_add(profile, "leaf", 300);
    fixture_add_edge(profile, "main", "a", 100);
    fixture_add_edge(profile, "main", "b", 300);
    fixture_add_edge(profile, "a", "shared", 100);
    fixture_add_edge(profile, "b", "shared", 300);
    fixture_add_edge(profile, "shared", "leaf", 300);
    g_autoptr(Profile) stacks = profile_with_stacks(profile);
    g_assert_true(profile_is_estimated(stacks));
    assert_stacks(stacks, "main;a;shared;inner 25\nmain;a;shared;leaf 75\n"
                          "main;b;shared;inner 75\nmain;b;shared;leaf 225");
}

static void test_exponentially_many_paths_stay_few(void)
{
    enum { LAYERS = 60, COST = 1 << 30 };
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "join60", COST);
    for (int layer = 0; layer < LAYERS; layer++) {
        g_autofree char *from = g_strdup_printf("join%d", layer);
        g_autofree char *to = g_strdup_printf("join%d", layer + 1);
        for (const char *side = "lr"; *side; side++) {
            g_autofree char *via = g_strdup_printf("%c%d", *side, layer);
            fixture_add_edge(profile, from, via, COST / 2);
            fixture_add_edge(profile, via, to, COST / 2);
        }
    }
    g_autoptr(Profile) stacks = profile_with_stacks(profile);
    g_assert_cmpint(fixture_cost(stacks, "join0").total, ==, COST);
    g_assert_cmpuint(profile_stack_count(stacks), <, 4000000);
}

static void test_skipping_moves_cost_to_callers(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "start#/lib/libc.so.6;main#app;qsort#/lib/libc.so.6", 4);
    fixture_add(profile, "start#/lib/libc.so.6;main#app;qsort#/lib/libc.so.6;order#app", 2);
    fixture_add(profile, "start#/lib/libc.so.6;exit#/lib/libc.so.6", 1);
    g_autoptr(Profile) skipped = profile_skip_objects(profile, (const char *[]){"libc*", NULL});
    assert_stacks(skipped, "main 4\nmain;order 2\nstart;exit 1");
}

static void test_skipping_edges_is_exact_without_callbacks(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "a#app", 1);
    fixture_add(profile, "malloc#libc", 3000001);
    fixture_add(profile, "grow#libc", 7000002);
    fixture_add_edge(profile, "main#app", "a#app", 1000004);
    fixture_add_edge(profile, "main#app", "malloc#libc", 9000000);
    fixture_add_edge(profile, "a#app", "malloc#libc", 1000003);
    fixture_add_edge(profile, "malloc#libc", "grow#libc", 7000002);
    g_autoptr(Profile) skipped = profile_skip_objects(profile, (const char *[]){"libc", NULL});
    g_assert_false(profile_is_estimated(skipped));
    g_assert_cmpint(fixture_cost(skipped, "a").self, ==, 1000004);
    g_assert_cmpint(fixture_cost(skipped, "main").self, ==, 9000000);
}

static void test_under_and_filters(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "main;setup", 8);
    fixture_add(profile, "main;x_root_y;work(int)", 4);
    fixture_add(profile, "main;x_root_y;x_root_y;log", 2);
    profile_count_samples(profile, 0, 14);
    g_autoptr(Profile) under = profile_under(profile, "*_root_*");
    assert_stacks(under, "x_root_y;work(int) 4\nx_root_y;x_root_y;log 2");
    g_assert_cmpint(profile_column(under, 0)->samples, ==, 6);

    g_autoptr(Profile) filtered = profile_filtered(profile, "ro+t", "work(int)", NULL);
    assert_stacks(filtered, "main;x_root_y;x_root_y;log 2");
    g_assert_null(profile_filtered(profile, "(", NULL, NULL));
}

static void test_paths_become_relative(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "a#/w/app@/w/build/../src/a.c:1;b@/wide/b.c:2", 1);
    g_autoptr(Profile) relative = profile_relative_to(profile, "/w");
    g_assert_cmpstr(profile_function(relative, 0)->file, ==, "src/a.c");
    g_assert_cmpstr(profile_function(relative, 0)->module, ==, "app");
    g_assert_cmpstr(profile_frame(relative, 0)->file, ==, "src/a.c");
    g_assert_cmpstr(profile_function(relative, 1)->file, ==, "/wide/b.c");
}

static void test_edits_keep_totals(void)
{
    for (uint32_t seed = 0; seed < RANDOM_PROFILES; seed++) {
        g_autoptr(Profile) profile = fixture_random(seed);
        g_autoptr(Profile) skipped = profile_skip_objects(profile, (const char *[]){"*1.so", NULL});
        g_assert_cmpint(profile_total(skipped, 1), ==, profile_total(profile, 1));

        g_autoptr(Profile) twice = profile_copy(profile);
        profile_merge(twice, profile);
        g_autoptr(Profile) halved = profile_scaled(twice, 0.5);
        fixture_assert_same_costs(profile, halved);

        g_autoptr(Profile) tiny = profile_scaled(profile, 1e-8);
        for (FunctionId id = 0; id < profile_function_count(profile); id++) {
            const char *name = profile_function(profile, id)->name;
            g_assert_cmpfloat_with_epsilon((double)fixture_cost(tiny, name).self,
                                           (double)fixture_cost(profile, name).self * 1e-8, 1.001);
        }
    }
}

static void test_a_deep_chain_of_edges(void)
{
    g_autoptr(Profile) profile = profile_new();
    for (int depth = 0; depth < DEEP; depth++) {
        g_autofree char *caller = g_strdup_printf("f%d", depth);
        g_autofree char *callee = g_strdup_printf("f%d", depth + 1);
        fixture_add_edge(profile, caller, callee, 7);
    }
    fixture_add(profile, "f100000", 7);
    g_autoptr(Profile) stacks = profile_with_stacks(profile);
    g_assert_cmpint(fixture_cost(profile, "f0").total, ==, 7);
    g_assert_cmpint(fixture_cost(stacks, "f0").total, ==, 7);
}

static void test_costs_saturate(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "a;b", INT64_MAX);
    fixture_add(profile, "a;c", INT64_MAX);
    g_assert_cmpint(fixture_cost(profile, "a").total, ==, INT64_MAX);
}

static void test_rusts_library_is_known_wherever_it_was_built(void)
{
    const char *files[] = {"/rustc/59807616e/library/core/src/iter/range.rs",
                           "/usr/src/rustc-1.63.0/vendor/hashbrown/src/map.rs",
                           "/builddir/rustc-1.80.0-src/library/alloc/src/vec/mod.rs"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_assert_true(function_is_runtime(&(Function){"next", .file = files[i]}));
    const char *own[] = {"/srv/shop/core/src/lib.rs", "/srv/library/core/src/lib.rs",
                         "/srv/shop-src/library/books.rs"};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_assert_false(function_is_runtime(&(Function){"next", .file = own[i]}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/profile/recursion", test_recursion_is_counted_once);
    g_test_add_func("/profile/recursive-edges", test_recursive_edges_are_counted_once);
    g_test_add_func("/profile/all-cycle", test_a_graph_that_is_all_cycle_keeps_its_cost);
    g_test_add_func("/profile/estimate", test_stacks_are_estimated_in_proportion);
    g_test_add_func("/profile/many-paths", test_exponentially_many_paths_stay_few);
    g_test_add_func("/profile/skip", test_skipping_moves_cost_to_callers);
    g_test_add_func("/profile/skip-edges", test_skipping_edges_is_exact_without_callbacks);
    g_test_add_func("/profile/filters", test_under_and_filters);
    g_test_add_func("/profile/relative", test_paths_become_relative);
    g_test_add_func("/profile/totals", test_edits_keep_totals);
    g_test_add_func("/profile/deep", test_a_deep_chain_of_edges);
    g_test_add_func("/profile/saturation", test_costs_saturate);
    g_test_add_func("/profile/rust", test_rusts_library_is_known_wherever_it_was_built);
    return g_test_run();
}
