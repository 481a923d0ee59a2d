#include "symbol/source_map.h"

#include <string.h>

static SourceMap *map_of(const char *mappings)
{
    g_autofree char *text = g_strdup_printf(
        "{\"version\": 3, \"sources\": [\"a.ts\", \"b.ts\"], \"mappings\": \"%s\"}", mappings);
    return source_map_parse(text, strlen(text), "/srv");
}

static void test_a_line_of_two_sources_needs_a_column(void)
{
    g_autoptr(SourceMap) map = map_of("AAAA,UCEA;AACA,UAAU");
    Origin origin;
    g_assert_false(source_map_find(map, 1, 0, &origin));
    g_assert_true(source_map_find(map, 1, 12, &origin));
    g_assert_cmpstr(origin.file, ==, "/srv/b.ts");
    g_assert_cmpuint(origin.line, ==, 3);
    g_assert_true(source_map_find(map, 2, 0, &origin));
    g_assert_cmpstr(origin.file, ==, "/srv/b.ts");
    g_assert_cmpuint(origin.line, ==, 4);
}

static void test_a_line_of_a_whole_source_needs_a_column(void)
{
    g_autoptr(GString) mappings = g_string_new("AAAA");
    for (int line = 0; line < 300; line++)
        g_string_append(mappings, ",UACA");
    g_autoptr(SourceMap) map = map_of(mappings->str);
    Origin origin;
    g_assert_false(source_map_find(map, 1, 0, &origin));
    g_assert_true(source_map_find(map, 1, 2001, &origin));
    g_assert_cmpuint(origin.line, ==, 201);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/source-map/two-sources", test_a_line_of_two_sources_needs_a_column);
    g_test_add_func("/source-map/whole-source", test_a_line_of_a_whole_source_needs_a_column);
    return g_test_run();
}
