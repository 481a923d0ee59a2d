#include "base/error.h"
#include "compare/functions.h"
#include "compare/functions_names.h"
#include "profile_fixtures.h"

static GPtrArray *compare(const Profile *base, const Profile *head)
{
    return functions_explain(base, head, &(FunctionQuery){0}, NULL);
}

static const FunctionChange *change_at(const GPtrArray *changes, size_t index)
{
    g_assert_cmpuint(index, <, changes->len);
    return changes->pdata[index];
}

static void assert_path(const FunctionChange *change, const char *expected)
{
    g_autofree char *path = g_strjoinv(";", change->path);
    g_assert_cmpstr(path, ==, expected);
}

static Profile *counted_map(int64_t hashing)
{
    Profile *profile = profile_new();
    fixture_add(profile, "insert@map.c:20", 5000);
    fixture_add(profile, "insert@map.c:21;+hash@hash.h:3", 900);
    fixture_add(profile, "insert@map.c:21;+hash@hash.h:4", hashing);
    fixture_add_edge(profile, "main@main.c:5", "insert@map.c", 5900 + hashing);
    return profile;
}

static void test_an_inlined_culprit_is_first(void)
{
    g_autoptr(Profile) base = counted_map(100), head = counted_map(130);
    g_autoptr(GPtrArray) changes = compare(base, head);
    g_assert_cmpuint(changes->len, ==, 1);
    const FunctionChange *change = change_at(changes, 0);
    g_assert_cmpstr(change->name, ==, "hash");
    g_assert_cmpstr(change->file, ==, "hash.h");
    g_assert_cmpuint(change->line, ==, 4);
    g_assert_cmpint(change->base, ==, 1000);
    g_assert_cmpint(change->delta, ==, 30);
    assert_path(change, "main;insert");
}

// A function that starts at `first_line`, with the costs of the lines after it up to a negative
// one.
static Profile *with_lines(uint32_t first_line, const int *costs)
{
    Profile *profile = profile_new();
    profile_add_column(profile, "cost", "count");
    FunctionId function =
        profile_intern_function(profile, (Function){"f", NULL, "a.c", first_line});
    for (uint32_t i = 0; costs[i] >= 0; i++) {
        FrameId frame = profile_intern_frame(profile, (Frame){function, first_line + 1 + i});
        profile_add_cost(profile, profile_intern_stack(profile, STACK_EMPTY, frame), 0, costs[i]);
    }
    return profile;
}

static void test_the_line_that_changed_is_blamed_wherever_it_has_moved(void)
{
    static const struct {
        const char *story;
        int base[6], head[6];
        uint32_t line; // in the head, from the function's start
    } cases[] = {
        {"inserted", {50, 9000, 70, -1}, {50, 300, 9000, 70, -1}, 2},
        {"inserted, as sampled", {9000, -1}, {300, 8950, -1}, 1},
        {"grown to its neighbour's cost", {100, 1000, -1}, {1000, 1100, -1}, 1},
        {"grown past its neighbour, as sampled", {98, 310, 105, -1}, {103, 295, 620, -1}, 3},
        {"grown below a new comment", {40, 500, 500, 9, -1}, {40, 0, 500, 800, 9, -1}, 4},
        {"shrunk below a new comment", {40, 500, 800, 9, -1}, {40, 0, 500, 300, 9, -1}, 4},
        {"inserted, as its neighbour shrank", {9360, -1}, {5898, 8053, 3477, -1}, 2},
        {"deleted", {50, 300, 9000, 70, -1}, {50, 9000, 70, -1}, 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (uint32_t start = 8; start <= 12; start++) {
            g_test_message("%s, from line 10 to %u", cases[i].story, start);
            g_autoptr(Profile) base = with_lines(10, cases[i].base);
            g_autoptr(Profile) head = with_lines(start, cases[i].head);
            g_autoptr(GPtrArray) changes = compare(base, head);
            g_assert_cmpuint(change_at(changes, 0)->line, ==, start + cases[i].line);
        }
    }
}

static void test_the_path_is_the_one_that_changed(void)
{
    g_autoptr(Profile) base = profile_new(), head = profile_new();
    fixture_add(base, "main;load;copy", 900);
    fixture_add(base, "main;walk;walk;copy", 10);
    fixture_add(head, "main;load;copy", 900);
    fixture_add(head, "main;walk;walk;walk;copy", 50);
    g_autoptr(GPtrArray) changes = compare(base, head);
    assert_path(change_at(changes, 0), "main;walk;walk;walk");
}

static void test_statics_are_told_apart_across_trees(void)
{
    g_autoptr(Profile) base = profile_new(), head = profile_new();
    fixture_add(base, "step#old@/old/x/util.c:1", 100);
    fixture_add(base, "step#old@/old/y/util.c:1", 100);
    fixture_add(base, "moved#old@/old/here.c:1", 100);
    fixture_add(head, "step#new@/new/x/util.c:1", 90);
    fixture_add(head, "step#new@/new/y/util.c:1", 120);
    fixture_add(head, "moved#new@/new/there.c:1", 100);
    g_autoptr(GPtrArray) changes = compare(base, head);
    g_assert_cmpuint(changes->len, ==, 2);
    g_assert_cmpstr(change_at(changes, 0)->file, ==, "/new/y/util.c");
    g_assert_cmpint(change_at(changes, 0)->delta, ==, 20);
    g_assert_cmpint(change_at(changes, 1)->delta, ==, -10);
}

static void test_stable_names(void)
{
    static const char *const cases[][2] = {
        {"a::parse::h0123456789abcdef", "a::parse"},
        {"core[a1b2c3d4e5f60718]::ptr::drop", "core::ptr::drop"},
        {"parse.constprop.0.isra.0", "parse"},
        {"parse.cold", "parse"},
        {"parse.llvm.1234", "parse"},
        {"parse(int) [clone .part.0]", "parse(int)"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"memcpy@plt", "memcpy@plt"},
        {"JS:*fib /srv/a.js:3:14", "fib /srv/a.js"},
        {"bytes.partition", "bytes.partition"},
        {"request.part.decode", "request.part.decode"},
        {"parse+0x1c", "parse"},
        {"parse.isra.0+0x1c", "parse"},
        {"Shop$$Lambda$14/0x0000000800c0a208.apply", "Shop$$Lambda.apply"},
        {"Shop$$Lambda/0x00007f3c01000a00.apply", "Shop$$Lambda.apply"},
        {"Shop$$Lambda$14.0x0000000800c0a208.apply_[j]", "Shop$$Lambda.apply"},
        {"Shop$$Lambda$14/1234567.accept", "Shop$$Lambda.accept"},
        {"java.lang.invoke.LambdaForm$DMH/0x0000000800c00400.f",
         "java.lang.invoke.LambdaForm$DMH.f"},
        {"Shop.lambda$main$12", "Shop.lambda$main"},
        {"Shop$1.run", "Shop$1.run"},
        {"jdk.proxy1.$Proxy12.get", "jdk.proxy1.$Proxy.get"},
        {"GeneratedMethodAccessor7.invoke", "GeneratedMethodAccessor.invoke"},
        {"parse (lib/p.py:12)", "parse (lib/p.py)"},
        {"parse - lib/p.rb:12", "parse - lib/p.rb"},
        {"libm.so+0x1a40", "[libm.so]"},
        {"0x00000000000010c0", "[libm.so]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = function_stable_name(&(Function){cases[i][0], "/lib/libm.so"});
        g_assert_cmpstr(name, ==, cases[i][1]);
    }
    g_autofree char *in_go = function_stable_name(&(Function){"main.cold", .file = "main.go"});
    g_assert_cmpstr(in_go, ==, "main.cold");
}

static void test_renamed_functions_are_one(void)
{
    static const char *const cases[][2] = {
        {"main;scan", "main;scan_text"},
        {"main;total(std::vector<int> const&)", "main;total(std::vector<int>)"},
        {"main;a::List<int>::add(int) const", "main;b::Vector<long>::add(long)"},
        {"main;load;scan", "main;read_all;scan_text"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Profile) base = profile_new(), head = profile_new();
        fixture_add(base, cases[i][0], 9000);
        fixture_add(head, cases[i][1], 9000);
        fixture_add(base, "main;lookup", 100);
        fixture_add(head, "main;lookup", 150);
        g_autoptr(GPtrArray) changes = compare(base, head);
        g_assert_cmpstr(change_at(changes, 0)->name, ==, "lookup");
        for (size_t k = 1; k < changes->len; k++)
            g_assert_cmpint(change_at(changes, k)->delta, ==, 0);
    }
}

static void test_an_unlike_replacement_is_no_rename(void)
{
    g_autoptr(Profile) base = profile_new(), head = profile_new();
    fixture_add(base, "main;quick_sort", 1000);
    fixture_add(head, "main;bubble_sort", 9000);
    g_autoptr(GPtrArray) changes = compare(base, head);
    g_assert_cmpstr(change_at(changes, 0)->name, ==, "bubble_sort");
    g_assert_cmpint(change_at(changes, 0)->base, ==, 0);
}

enum { SAMPLED_FUNCTIONS = 40, CULPRIT = 5 };

// Function i takes a time of 1 / (i + 1), and the culprit `slowdown` times that.
static Profile *sampled(GRand *random, double slowdown)
{
    enum { TICKS = 2000, PERIOD_NS = 1000000 };
    Profile *profile = profile_new();
    profile_add_column(profile, "cpu", "ns");
    for (int function = 0; function < SAMPLED_FUNCTIONS; function++) {
        double chance = (function == CULPRIT ? slowdown : 1) / (function + 1) / 4;
        int64_t samples = 0;
        for (int tick = 0; tick < TICKS; tick++)
            samples += g_rand_double(random) < chance;
        g_autofree char *stack = g_strdup_printf("main;f%d", function);
        fixture_add(profile, stack, samples * PERIOD_NS);
        profile_count_samples(profile, 0, samples);
    }
    return profile;
}

static void test_sampling_noise_blames_nothing(void)
{
    enum { TRIALS = 40 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Profile) base = sampled(random, 1), same = sampled(random, 1);
        g_autoptr(Profile) slower = sampled(random, 2.5);
        g_autoptr(GPtrArray) none = compare(base, same);
        g_autoptr(GPtrArray) noise =
            functions_explain(base, same, &(FunctionQuery){.keeps_noise = true}, NULL);
        g_autoptr(GPtrArray) one = compare(base, slower);
        g_assert_cmpuint(none->len, ==, 0);
        g_assert_true(change_at(noise, 0)->within_noise);
        g_assert_cmpuint(one->len, ==, 1);
        g_assert_cmpstr(change_at(one, 0)->name, ==, "f5");
    }
}

static void test_blame_adds_up_to_the_whole_change(void)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        g_autoptr(Profile) base = fixture_random(seed), head = fixture_random(seed + 1);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (int i = 0; i < 2 * (int)(seed % 2); i++) {
            Profile *profile = i ? head : base;
            for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
                profile_add_calls(profile, stack, g_rand_int_range(random, 0, 50));
        }
        g_autoptr(GPtrArray) changes = compare(base, head);
        int64_t rest = profile_total(head, 1) - profile_total(base, 1);
        for (size_t i = 0; i < changes->len; i++)
            rest -= change_at(changes, i)->blame;
        g_assert_cmpint(llabs(rest), <, 100);
    }
}

static void test_a_wrapper_moves_no_blame(void)
{
    g_autoptr(Profile) base = profile_new(), head = profile_new();
    fixture_add(base, "main;parse", 9000);
    fixture_add(base, "main;lookup", 100);
    fixture_add(head, "main;checked_parse", 5);
    fixture_add(head, "main;checked_parse;parse", 9000);
    fixture_add(head, "main;lookup", 150);
    g_autoptr(GPtrArray) changes = compare(base, head);
    g_assert_cmpstr(change_at(changes, 0)->name, ==, "lookup");
    g_assert_cmpint(change_at(changes, 1)->blame, ==, 5);
}

static void test_inlining_without_debug_information_moves_no_blame(void)
{
    g_autoptr(Profile) base = profile_new(), head = profile_new();
    fixture_add(base, "main;parse", 1000);
    fixture_add(base, "main;parse;next_token", 9000);
    fixture_add(base, "main;lookup", 100);
    fixture_add(head, "main;parse", 9990);
    fixture_add(head, "main;lookup", 150);
    g_autoptr(GPtrArray) changes = compare(base, head);
    g_assert_cmpstr(change_at(changes, 0)->name, ==, "lookup");
}

static void test_units_are_converted_or_refused(void)
{
    g_autoptr(Profile) base = profile_new(), head = profile_new(), heap = profile_new();
    profile_add_column(base, "time", "milliseconds");
    profile_add_column(head, "cpu", "ns");
    profile_add_column(heap, "space", "bytes");
    fixture_add(base, "f", 2);
    fixture_add(head, "f", 3000000);
    g_autoptr(GPtrArray) changes = compare(base, head);
    g_assert_cmpint(change_at(changes, 0)->delta, ==, 1000000);

    g_autoptr(GError) error = NULL;
    g_assert_null(functions_explain(base, heap, &(FunctionQuery){0}, &error));
    g_assert_error(error, TARE_ERROR, TARE_ERROR_BAD_DATA);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/functions/inlined", test_an_inlined_culprit_is_first);
    g_test_add_func("/functions/lines", test_the_line_that_changed_is_blamed_wherever_it_has_moved);
    g_test_add_func("/functions/path", test_the_path_is_the_one_that_changed);
    g_test_add_func("/functions/statics", test_statics_are_told_apart_across_trees);
    g_test_add_func("/functions/stable-names", test_stable_names);
    g_test_add_func("/functions/renames", test_renamed_functions_are_one);
    g_test_add_func("/functions/replacement", test_an_unlike_replacement_is_no_rename);
    g_test_add_func("/functions/blame-adds-up", test_blame_adds_up_to_the_whole_change);
    g_test_add_func("/functions/wrapper", test_a_wrapper_moves_no_blame);
    g_test_add_func("/functions/newly-inlined",
                    test_inlining_without_debug_information_moves_no_blame);
    g_test_add_func("/functions/noise", test_sampling_noise_blames_nothing);
    g_test_add_func("/functions/units", test_units_are_converted_or_refused);
    return g_test_run();
}
