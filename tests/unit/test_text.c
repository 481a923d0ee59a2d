#include "base/text.h"
#include "base/units.h"

#define ASSERT_GIVES(call, expected)                                                               \
    do {                                                                                           \
        g_autofree char *given = (call);                                                           \
        g_assert_cmpstr(given, ==, expected);                                                      \
    } while (0)
#define DECODE(literal) text_decode(literal, sizeof(literal) - 1, NULL)

static void test_files_decode_however_they_were_saved(void)
{
    ASSERT_GIVES(DECODE("\xef\xbb\xbfé\r\nb\r\n"), "é\nb\n");
    ASSERT_GIVES(DECODE("\xff\xfe\xe9\0\r\0\n\0"), "é\n");
    ASSERT_GIVES(DECODE("\xfe\xff\0\xe9"), "é");
    ASSERT_GIVES(DECODE("a\rb"), "a\nb");
    ASSERT_GIVES(DECODE("a\0z\xff"), "a\ufffdz\ufffd");
    ASSERT_GIVES(text_decode(NULL, 0, NULL), "");
}

static void test_printable_text_commands_nothing(void)
{
    ASSERT_GIVES(text_printable("a\033[31m\nb"), "a\\x1b[31m\\nb");
    ASSERT_GIVES(text_printable("  ::error::x"), "  \\x3a:error::x");
    ASSERT_GIVES(text_printable("x ##[group]"), "x ##\\x5bgroup]");
    ASSERT_GIVES(text_printable("std::map<é>"), "std::map<é>");
}

static void test_slips_get_a_suggestion(void)
{
    const char *words[] = {"compare", "thresholds", "run", NULL};
    g_assert_cmpstr(text_nearest("comapre", words), ==, "compare");
    g_assert_cmpstr(text_nearest("Threshold", words), ==, "thresholds");
    g_assert_cmpstr(text_nearest("rnu", words), ==, "run");
    g_assert_null(text_nearest("banana", words));
    g_assert_cmpstr(text_nearest("LEVEL_HIHG", (const char *[]){"LEVEL_LOW", "LEVEL_HIGH", NULL}),
                    ==, "LEVEL_HIGH");
}

static void test_durations_and_percentages_need_their_unit(void)
{
    int64_t milliseconds = 0;
    double fraction = 0;
    g_assert_true(parse_duration("2.5s", &milliseconds, NULL));
    g_assert_cmpint(milliseconds, ==, 2500);
    g_assert_true(parse_percentage("0.5 %", &fraction, NULL));
    g_assert_cmpfloat(fraction, ==, 0.005);
    const char *wrong[] = {"", "5", "10x", "-1s", "1,5s", "1,5%", "nan%", "1e999s", "1.2.3%", "0s"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_assert_false(parse_duration(wrong[i], &milliseconds, NULL));
        g_assert_false(parse_percentage(wrong[i], &fraction, NULL));
    }
}

static void test_quantities_read_naturally(void)
{
    ASSERT_GIVES(format_count(-123456), "-123,456");
    ASSERT_GIVES(format_quantity(1234567, "count"), "1,234,567");
    ASSERT_GIVES(format_quantity(999700, "ns"), "1.00 ms");
    ASSERT_GIVES(format_quantity(12, "bytes"), "12 B");
    ASSERT_GIVES(format_quantity(264e6, "bytes/s"), "264 MB/s");
    ASSERT_GIVES(format_change(1.0203), "+2.03%");
    ASSERT_GIVES(format_change(1), "0%");
    ASSERT_GIVES(format_change(0.9999988), "-0.0001%");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/decode", test_files_decode_however_they_were_saved);
    g_test_add_func("/text/printable", test_printable_text_commands_nothing);
    g_test_add_func("/text/suggest", test_slips_get_a_suggestion);
    g_test_add_func("/units/parse", test_durations_and_percentages_need_their_unit);
    g_test_add_func("/units/format", test_quantities_read_naturally);
    return g_test_run();
}
