#include "base/error.h"
#include "config/codspeed.h"
#include "config/config.h"

static Config *convert(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *converted = codspeed_convert(text, "codspeed.yml", &error);
    g_assert_no_error(error);
    Config *config = config_parse(converted, "tare.yml", &error);
    g_assert_no_error(error);
    g_assert_cmpuint(diagnostics_count(config->diagnostics), ==, 0);
    return config;
}

static void test_commands_keep_their_meaning(void)
{
    g_autoptr(Config) config =
        convert("options: {working-directory: sub dir, max-time: 2s}\n"
                "benchmarks:\n"
                "  - {name: 'a: b', exec: ./a '$x y' | z}\n"
                "  - {id: b, entrypoint: cd b && ./b, options: {max-time: 1s}}\n"
                "  - entrypoint: pytest --codspeed\n");
    const Spec *const *specs = (const Spec *const *)config->specs->pdata;
    g_assert_cmpuint(config->specs->len, ==, 3);
    g_assert_cmpstr(specs[0]->name, ==, "a: b");
    g_assert_cmpstrv(specs[0]->argv, ((const char *[]){"./a", "$x y", "|", "z", NULL}));
    g_assert_false(specs[0]->is_suite);
    g_assert_cmpstr(specs[0]->directory, ==, "sub dir");
    g_assert_cmpint(specs[0]->budget_ms, ==, 4000);
    g_assert_cmpstr(specs[1]->name, ==, "b");
    g_assert_cmpstr(specs[1]->argv[2], ==, "cd b && ./b");
    g_assert_cmpint(specs[1]->budget_ms, ==, 2000);
    g_assert_true(specs[1]->is_suite && specs[2]->is_suite);
    g_assert_cmpstrv(specs[2]->argv, ((const char *[]){"pytest", "--codspeed", NULL}));
}

static void test_any_name_survives_and_none_repeats(void)
{
    g_autoptr(Config) config = convert("benchmarks:\n"
                                       "  - {name: 'null', exec: a}\n"
                                       "  - {name: \"é \\\"#\\\\\\u2028\\t\\n\", exec: a}\n"
                                       "  - {name: 'a #2', exec: a}\n"
                                       "  - exec: a\n"
                                       "  - exec: a\n");
    const char *const names[] = {"null", "é \"#\\\u2028\t\n", "a #2", "a", "a #3"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(((const Spec *)config->specs->pdata[i])->name, ==, names[i]);
}

static void test_what_has_no_counterpart_is_listed(void)
{
    g_autofree char *text = codspeed_convert(
        "options: {warmup-time: 1s}\nbenchmarks: [{exec: a, options: {min-rounds: 3}}]", "f", NULL);
    g_assert_nonnull(strstr(text, "left out:\n#   min-rounds\n#   warmup-time\n"));
}

static void test_mistakes_name_their_line(void)
{
    const char *const texts[] = {"\nbenchmarks: []", "benchmarks:\n- {exec: a, entrypoint: b}",
                                 "benchmarks:\n- exec: [a]", "benchmarks:\n- exec: a 'b"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(codspeed_convert(texts[i], "codspeed.yml", &error));
        g_assert_error(error, TARE_ERROR, TARE_ERROR_USAGE);
        g_assert_true(g_str_has_prefix(error->message, "codspeed.yml:2:"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/codspeed-config/commands", test_commands_keep_their_meaning);
    g_test_add_func("/codspeed-config/names", test_any_name_survives_and_none_repeats);
    g_test_add_func("/codspeed-config/left-out", test_what_has_no_counterpart_is_listed);
    g_test_add_func("/codspeed-config/mistakes", test_mistakes_name_their_line);
    return g_test_run();
}
