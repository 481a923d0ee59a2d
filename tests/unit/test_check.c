#include "base/files.h"
#include "check/check.h"
#include "check/literal.h"

#include <stdlib.h>

static GString *random_text(GRand *random, size_t length)
{
    static const char ALPHABET[] = "aaabbAB\0 ";
    GString *text = g_string_new(NULL);
    while (text->len < length)
        g_string_append_c(text, ALPHABET[g_rand_int_range(random, 0, sizeof ALPHABET - 1)]);
    return text;
}

static const char *find_slowly(Span literal, Span text, bool ignore_case)
{
    for (; span_length(text) >= span_length(literal); text.start++) {
        size_t same = 0;
        while (same < span_length(literal) &&
               (ignore_case
                    ? g_ascii_tolower(literal.start[same]) == g_ascii_tolower(text.start[same])
                    : literal.start[same] == text.start[same]))
            same++;
        if (same == span_length(literal))
            return text.start;
    }
    return NULL;
}

static void test_an_index_changes_no_result(void)
{
    enum { ROUNDS = 200, LITERALS = 30, LONGEST = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int round = 0; round < ROUNDS; round++) {
        bool ignore_case = round % 2;
        g_autoptr(GString) haystack = random_text(random, round * 2);
        g_autoptr(GString) needles = random_text(random, LITERALS + LONGEST);
        g_string_overwrite_len(needles, 0, haystack->str, MIN(haystack->len, LITERALS));
        Span text = {haystack->str, haystack->str + haystack->len};
        g_autoptr(LiteralIndex) index = literal_index_new(text, ignore_case);
        Span literals[LITERALS];
        for (int i = 0; i < LITERALS; i++) {
            const char *start = needles->str + g_rand_int_range(random, 0, LITERALS);
            literals[i] = (Span){start, start + g_rand_int_range(random, 1, LONGEST)};
            literal_index_add(index, literals[i]);
        }
        for (int i = 0; i < LITERALS; i++) {
            Span rest = {text.start + MIN(i % 3 * i, round), text.end};
            const char *expected = find_slowly(literals[i], rest, ignore_case);
            g_assert_true(literal_find(literals[i], rest, ignore_case, index) == expected);
            g_assert_true(literal_find(literals[i], rest, ignore_case, NULL) == expected);
        }
    }
}

static void test_library_checks_text(void)
{
    g_autoptr(ScratchDirectory) scratch = scratch_directory_new(NULL);
    g_autofree char *checks = g_build_filename(scratch, "checks", NULL);
    char *messages = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&messages, &size);

    g_assert_true(g_file_set_contents(checks, "CHECK: open(\nCHECK-NEXT: close(\n", -1, NULL));
    g_assert_cmpint(check_validate(checks, stream), ==, CHECK_PASSED);
    g_assert_cmpint(check_text(checks, "trace", "open()\nclose()", 14, stream), ==, CHECK_PASSED);
    g_assert_cmpint(ftell(stream), ==, 0);
    g_assert_cmpint(check_text(checks, "trace", "open()\nclose()", 10, stream), ==, CHECK_FAILED);
    g_assert_true(g_file_set_contents(checks, "CHECK: open(\nCHEK: close(\n", -1, NULL));
    g_assert_cmpint(check_validate(checks, stream), ==, CHECK_INVALID);

    fclose(stream);
    g_assert_nonnull(strstr(messages, "trace:1:6: note: no match"));
    g_assert_nonnull(strstr(messages, "did you mean 'CHECK:'?"));
    free(messages);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/check/an-index-changes-no-result", test_an_index_changes_no_result);
    g_test_add_func("/check/library-checks-text", test_library_checks_text);
    return g_test_run();
}
