#include "trace/constants.h"
#include "trace/literal.h"

#include <math.h>

static ConstantSet *settled(SetStyle style, Constant *constants, size_t count)
{
    ConstantSet *set = constant_set_new(style);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(set->members, &constants[i]);
    constant_set_settle(set);
    return set;
}

static void assert_shown(const ConstantSet *set, uint64_t value, const char *expected)
{
    g_autoptr(GString) text = g_string_new("");
    g_assert_cmpint(constant_set_append(set, value, sizeof(int), text), ==, *expected != '\0');
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_flags_are_split_into_single_bits(void)
{
    Constant constants[] = {{"R", 1, true},  {"W", 2, true},     {"RW", 3, true},
                            {"X", 16, true}, {"ZONE", 96, true}, {"LOST", 8, false}};
    ConstantSet *set = settled(SET_EITHER, constants, G_N_ELEMENTS(constants));
    assert_shown(set, 3, "RW");
    assert_shown(set, 19, "R|W|X");
    assert_shown(set, 97, "R|ZONE");
    assert_shown(set, 41, "R|0x28");
    assert_shown(set, 0, "");
    constant_set_free(set);
}

static void test_a_run_of_numbers_is_not_flags(void)
{
    Constant constants[] = {
        {"A", 1, true}, {"B", 2, true}, {"C", 3, true}, {"D", 4, true}, {"E", -1, true}};
    ConstantSet *set = settled(SET_EITHER, constants, G_N_ELEMENTS(constants));
    assert_shown(set, 5, "");
    assert_shown(set, UINT32_MAX, "E");
    constant_set_free(set);
}

static void test_reals_read_back_the_same(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < 20000; i++) {
        double value =
            g_rand_int_range(random, -999999, 999999) * pow(10, g_rand_int_range(random, -9, 12));
        literal_append_real(g_string_truncate(text, 0), value, false, false);
        g_assert_cmpfloat(g_ascii_strtod(text->str, NULL), ==, value);
        literal_append_real(g_string_truncate(text, 0), (float)value, true, false);
        g_assert_cmpfloat((float)g_ascii_strtod(text->str, NULL), ==, (float)value);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trace/flags-are-split-into-single-bits",
                    test_flags_are_split_into_single_bits);
    g_test_add_func("/trace/a-run-of-numbers-is-not-flags", test_a_run_of_numbers_is_not_flags);
    g_test_add_func("/trace/reals-read-back-the-same", test_reals_read_back_the_same);
    return g_test_run();
}
