#include "config/edit.h"

#include <stdbool.h>
#include <string.h>

static GBytes *edit(const char *data, size_t size, GError **error)
{
    static double thresholds[] = {0.025, 0.04};
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(by_name, "é", &thresholds[0]);
    g_hash_table_insert(by_name, "m/1", &thresholds[1]);
    g_hash_table_insert(by_name, "m/2", &thresholds[0]);
    g_autoptr(GBytes) contents = g_bytes_new(data, size);
    return config_set_time_thresholds(contents, "tare.yml", by_name, error);
}

static GString *saved_as(const char *text, const char *line_end, const char *encoding)
{
    g_autoptr(GString) page = g_string_new(encoding ? "\xef\xbb\xbf" : "");
    g_string_append(page, text);
    g_string_replace(page, "\n", line_end, 0);
    size_t size = 0;
    g_autofree char *data =
        g_convert(page->str, -1, encoding ?: "UTF-8", "UTF-8", NULL, &size, NULL);
    return g_string_new_len(data, (gssize)size);
}

static void assert_edit(const char *before, const char *after)
{
    static const char *const ways[][2] = {
        {"\n", NULL}, {"\r\n", NULL}, {"\n", "UTF-8"}, {"\r\n", "UTF-16LE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(GString) original = saved_as(before, ways[i][0], ways[i][1]);
        g_autoptr(GString) expected = saved_as(after, ways[i][0], ways[i][1]);
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) edited = edit(original->str, original->len, &error);
        g_assert_no_error(error);
        g_autoptr(GString) text =
            g_string_new_len(g_bytes_get_data(edited, NULL), (gssize)g_bytes_get_size(edited));
        g_assert_cmpstr(text->str, ==, expected->str);
        g_assert_true(g_string_equal(text, expected));
    }
}

static void test_a_line_is_added_at_the_entrys_end(void)
{
    assert_edit("benchmarks:\n- name: é   # why\n  shell: true\n  run: |\n    a\n\n    b\n\n"
                "# next\n- run: other\n",
                "benchmarks:\n- name: é   # why\n  shell: true\n  run: |\n    a\n\n    b\n"
                "  thresholds: {time: 2.5%}\n\n# next\n- run: other\n");
    assert_edit("benchmarks:\n  -   run: é", "benchmarks:\n  -   run: é\n"
                                             "      thresholds: {time: 2.5%}");
}

static void test_only_the_number_changes(void)
{
    assert_edit("benchmarks: [{run: é, thresholds: {time: '9%' , memory: 1%}}] # é\n",
                "benchmarks: [{run: é, thresholds: {time: 2.5% , memory: 1%}}] # é\n");
    assert_edit("benchmarks:\n- thresholds:\n    time:   10%  # why\n  run: é\n",
                "benchmarks:\n- thresholds:\n    time:   2.5%  # why\n  run: é\n");
}

static void test_other_thresholds_are_joined(void)
{
    assert_edit("benchmarks:\n- thresholds:\n    memory: 1%\n  run: é\n",
                "benchmarks:\n- thresholds:\n    memory: 1%\n    time: 2.5%\n  run: é\n");
    assert_edit("benchmarks:\n- run: é\n  thresholds: {}\n",
                "benchmarks:\n- run: é\n  thresholds: {time: 2.5%}\n");
    assert_edit("benchmarks:\n- {name: é, run: a}\n",
                "benchmarks:\n- {name: é, thresholds: {time: 2.5%}, run: a}\n");
}

static void test_a_matrix_gets_its_largest(void)
{
    assert_edit("benchmarks:\n- name: m\n  run: a {n}\n  matrix:\n    n:\n    - 1\n    - 2\n"
                "- run: é\n",
                "benchmarks:\n- name: m\n  run: a {n}\n  matrix:\n    n:\n    - 1\n    - 2\n"
                "  thresholds: {time: 4%}\n- run: é\n  thresholds: {time: 2.5%}\n");
}

static void test_shared_thresholds_stay_as_they_are(void)
{
    assert_edit("thresholds: &t {time: 9%}\nbenchmarks:\n- run: é\n  thresholds: *t\n",
                "thresholds: &t {time: 9%}\nbenchmarks:\n- run: é\n"
                "  thresholds: {<<: *t, time: 2.5%}\n");
    assert_edit("x-a: &a {thresholds: {time: 9%, values: {it's: 1%}}}\n"
                "benchmarks:\n- <<: *a\n  run: é\n",
                "x-a: &a {thresholds: {time: 9%, values: {it's: 1%}}}\n"
                "benchmarks:\n- <<: *a\n  run: é\n"
                "  thresholds: {time: 2.5%, values: {'it''s': 1%}}\n");
}

static void test_an_edit_that_would_spread_is_refused(void)
{
    const char *text = "benchmarks:\n- {run: é, thresholds: &t {time: 9%}}\n"
                       "- {run: other, thresholds: *t}\n";
    g_autoptr(GError) error = NULL;
    g_assert_null(edit(text, strlen(text), &error));
    g_assert_nonnull(strstr(error->message, "by hand"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/config-edit/new-line", test_a_line_is_added_at_the_entrys_end);
    g_test_add_func("/config-edit/number", test_only_the_number_changes);
    g_test_add_func("/config-edit/joined", test_other_thresholds_are_joined);
    g_test_add_func("/config-edit/matrix", test_a_matrix_gets_its_largest);
    g_test_add_func("/config-edit/shared", test_shared_thresholds_stay_as_they_are);
    g_test_add_func("/config-edit/refused", test_an_edit_that_would_spread_is_refused);
    return g_test_run();
}
