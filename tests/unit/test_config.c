#include "config/config.h"
#include "config/words.h"

#include <string.h>

static void test_defaults_flow_into_each_combination_of_a_matrix(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_parse("thresholds: {time: 4%, instructions: 2%}\n"
                                            "x-base: &base {timeout: 2s, gate: no}\n"
                                            "benchmarks:\n"
                                            "- <<: *base\n"
                                            "  name: sort/{size}\n"
                                            "  run: ./sort -n {size} '{how} {print}'\n"
                                            "  matrix: {size: [1, 2], how: [up, \"it's down\"]}\n"
                                            "  thresholds: {time: 5%}\n",
                                            "tare.yml", &error);
    g_assert_no_error(error);
    g_assert_cmpuint(config->specs->len, ==, 4);
    const Spec *spec = config->specs->pdata[1];
    g_assert_cmpstr(spec->name, ==, "sort/1/it's down");
    g_assert_cmpstrv(spec->argv,
                     ((const char *[]){"./sort", "-n", "1", "it's down {print}", NULL}));
    g_assert_cmpint(spec->timeout_ms, ==, 2000);
    g_assert_false(spec->gate);
    g_assert_cmpfloat(spec_threshold(spec, "wall_time", MODE_TIME), ==, 0.05);
    g_assert_cmpfloat(spec_threshold(spec, "instructions", MODE_INSTRUCTIONS), ==, 0.02);
}

static void test_mistakes_name_the_place_and_the_cure(void)
{
    static const char *const CASES[][2] = {
        {"", "tare.yml:1:1: expected a list of benchmarks"},
        {"biuld: make", "tare.yml:1:1: unknown key 'biuld'; did you mean 'build'?"},
        {"benchmarks:\n- run: a\n  timeot: 1s",
         "tare.yml:3:3: unknown key 'timeot'; did you mean 'timeout'?"},
        {"benchmarks:\n- command: a", "did you mean 'run'?"},
        {"benchmarks:\n- name: a\nrun: a", "tare.yml:3:1: 'run' belongs to an entry"},
        {"benchmarks:\n- run: a\n  run: b", "tare.yml:3:3: 'run' is already given on line 2"},
        {"benchmarks:\n- run: a\n- run: a", "the name 'a' is already used on line 2"},
        {"benchmarks:\n\t- run: a", "indent with spaces"},
        {"benchmarks: [{run: a, timeout: 10x}]", "tare.yml:1:32: '10x' is not a duration"},
        {"thresholds: {time: 3}", "'3' is not a percentage"},
        {"thresholds: {instruction: 1%}", "did you mean 'instructions'?"},
        {"modes: [tme]", "did you mean 'time'?"},
        {"benchmarks: [{run: a | b}]", "add `shell: true`"},
        {"benchmarks: [{run: \"a 'b\"}]", "check its quotes"},
        {"benchmarks: [{run: a, suite: b}]", "either `run`"},
        {"benchmarks: [{run: 'a {szie}', name: '{size}', matrix: {size: [1]}}]",
         "did you mean {size}?"},
        {"benchmarks: [{run: a, matrix: {size: [1]}}]", "nothing in this benchmark uses {size}"},
        {"benchmarks: [{run: a, service: {run: b}}]", "and `ready`"},
        {"x-a: &a [1,2,3,4,5,6,7,8,9,0]\nbenchmarks: [{run: '{a}{b}{c}{d}{e}{f}', matrix: "
         "{a: *a, b: *a, c: *a, d: *a, e: *a, f: *a}}]",
         "more than 100000 benchmarks"},
        {"x-a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested more than 32 levels"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(config_parse(CASES[i][0], "tare.yml", &error));
        if (!strstr(error->message, CASES[i][1]))
            g_assert_cmpstr(error->message, ==, CASES[i][1]);
    }
}

static void test_any_value_stays_one_word_in_any_quotes(void)
{
    static const char ALPHABET[] = "a '\"\\$`;#{}\n*";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        char value[8] = {0};
        for (int i = g_rand_int_range(random, 0, sizeof value); i-- > 0;)
            value[i] = ALPHABET[g_rand_int_range(random, 0, sizeof ALPHABET - 1)];
        g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(values, "v", value);
        g_autofree char *line = words_fill("x {v} '{v}' \"{v}\"", values, true);
        g_auto(GStrv) words = words_split(line, false, NULL);
        g_assert_cmpstrv(words, ((const char *[]){"x", value, value, value, NULL}));
        g_assert_cmpint(words_syntax(line), ==, SYNTAX_WORDS);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/config/matrix", test_defaults_flow_into_each_combination_of_a_matrix);
    g_test_add_func("/config/mistakes", test_mistakes_name_the_place_and_the_cure);
    g_test_add_func("/config/quoting", test_any_value_stays_one_word_in_any_quotes);
    return g_test_run();
}
