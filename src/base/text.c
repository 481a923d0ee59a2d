#include "base/text.h"

#include "base/error.h"

#include <string.h>

char *text_decode(const void *bytes, size_t size, size_t *length)
{
    const char *start = size ? bytes : "";
    g_autofree char *converted = NULL;
    if (size >= 2 && (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2))) {
        gsize converted_size = 0;
        converted = g_convert(start, size & ~1UL, "UTF-8", "UTF-16", NULL, &converted_size, NULL);
        if (converted) {
            start = converted;
            size = converted_size;
        }
    }
    if (size >= 3 && !memcmp(start, "\xef\xbb\xbf", 3)) {
        start += 3;
        size -= 3;
    }

    char *text = g_utf8_make_valid(start, size);
    char *to = strchrnul(text, '\r');
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    if (length)
        *length = to - text;
    return text;
}

bool text_reorders(gunichar character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    bool blank_so_far = true;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        // GitHub's runner obeys "::" at the start of a line and "##[" anywhere in it.
        bool starts_command = blank_so_far && at[0] == ':' && at[1] == ':';
        bool ends_marker = character == '[' && at - valid >= 2 && at[-1] == '#' && at[-2] == '#';
        if (character == '\n')
            g_string_append(out, "\\n");
        else if (character == '\t')
            g_string_append(out, "\\t");
        else if (g_unichar_iscntrl(character) || starts_command || ends_marker)
            g_string_append_printf(out, "\\x%02x", character);
        else if (text_reorders(character))
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
        blank_so_far = blank_so_far && g_unichar_isspace(character);
    }
    return g_string_free(out, false);
}

void text_append_lines(GString *out, const char *indent, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        g_autofree char *printable = text_printable(g_strdelimit(*line, "\t", ' '));
        g_string_append_printf(out, "%s%s\n", *printable ? indent : "", printable);
    }
}

char *text_shorten(const char *text, size_t characters)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if ((size_t)g_utf8_strlen(valid, -1) <= characters)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, characters) = '\0';
    return g_strconcat(valid, "...", NULL);
}

void strv_extend(GStrv *list, const char *const *more)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)*list);
    g_strv_builder_addv(builder, (const char **)more);
    g_strfreev(*list);
    *list = g_strv_builder_end(builder);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

size_t text_distance(const char *from, const char *to)
{
    size_t columns = strlen(to) + 1;
    size_t rows = strlen(from) + 1;
    g_autofree size_t *cells = g_new0(size_t, 3 * columns);
    size_t *row = cells;
    for (size_t i = 0; i < rows; i++) {
        const size_t *above = cells + (i + 2) % 3 * columns;
        const size_t *two_above = cells + (i + 1) % 3 * columns;
        row = cells + i % 3 * columns;
        for (size_t j = 0; j < columns; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + (from[i - 1] != to[j - 1]));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return row[columns - 1];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
    enum { LONGEST_SLIP = 200 };
    g_autofree char *lower = g_ascii_strdown(word, -1);
    size_t length = strlen(lower);
    const char *nearest = NULL;
    size_t best = (length <= 3 ? 1 : 2) + 1;
    for (const char *const *candidate = candidates; *candidate; candidate++) {
        g_autofree char *other = g_ascii_strdown(*candidate, -1);
        size_t distance = labs((long)strlen(other) - (long)length);
        if (distance < best)
            distance = length > LONGEST_SLIP ? best : text_distance(lower, other);
        if (length >= 3 && g_str_has_prefix(other, lower))
            distance = MIN(distance, 1);
        if (distance < best) {
            best = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

char *text_suggest(const char *word, const char *const *candidates)
{
    const char *nearest = text_nearest(word, candidates);
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);
    g_autofree char *list = g_strjoinv(", ", (char **)candidates);
    return g_strconcat("expected one of: ", list, NULL);
}

int text_choose(const char *word, const char *kind, const char *const *candidates, GError **error)
{
    for (int i = 0; candidates[i]; i++) {
        if (g_str_equal(word, candidates[i]))
            return i;
    }
    g_autofree char *suggestion = text_suggest(word, candidates);
    fail(error, TARE_ERROR_USAGE, "unknown %s '%s'; %s", kind, word, suggestion);
    return -1;
}

bool text_matches(const char *glob, const char *text)
{
    g_autofree char *valid_glob = g_utf8_make_valid(glob, -1);
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    return g_pattern_match_simple(valid_glob, valid_text);
}
