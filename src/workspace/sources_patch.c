#include "workspace/sources_patch.h"

#include <string.h>

typedef struct {
    Edits *edits;
    char *path[SIDES];
    FileEdits *file;      // once the header of its patch has ended
    GString *text[SIDES]; // that its last hunk removed and added
} Reader;

// Git quotes an unusual name as C does, and puts a tab after one that has a space.
static void read_path(Reader *reader, int side, char *text, size_t prefix_length)
{
    text[strcspn(text, "\t")] = '\0';
    g_autofree char *quoted =
        *text == '"' ? g_strndup(text + 1, strlen(text + 1) - !!text[1]) : NULL;
    g_autofree char *path = quoted ? g_strcompress(quoted) : g_strdup(text);
    g_free(reader->path[side]);
    bool exists = !g_str_equal(path, "/dev/null") && strlen(path) > prefix_length;
    reader->path[side] = exists ? g_strdup(path + prefix_length) : NULL;
}

static void end_header(Reader *reader)
{
    if (!reader->file && (reader->path[SIDE_BASE] || reader->path[SIDE_HEAD]))
        reader->file =
            edits_add_file(reader->edits, reader->path[SIDE_BASE], reader->path[SIDE_HEAD]);
    for (int side = 0; side < SIDES; side++)
        g_clear_pointer(&reader->path[side], g_free);
}

// "@@ -12,3 +14 @@", where a count of 1 is left out.
static Hunk read_hunk(char *text)
{
    Hunk hunk = {0};
    for (int side = 0; side < SIDES; side++) {
        hunk.start[side] = g_ascii_strtoull(text + strspn(text, "@ -+"), &text, 10);
        hunk.count[side] = *text == ',' ? g_ascii_strtoull(text + 1, &text, 10) : 1;
        hunk.start[side] += hunk.count[side] == 0;
    }
    return hunk;
}

static uint32_t find_replaced_word(const char *old, const char *new)
{
    uint32_t replaced = 0, replacement = 0;
    while (*old || *new) {
        size_t old_length = 0, new_length = 0;
        uint32_t before = word_hash(old, &old_length), after = word_hash(new, &new_length);
        if (!old_length || !new_length) {
            if (*old++ != *new ++)
                return 0;
            continue;
        }
        if (before != after) {
            if (replaced && (before != replaced || after != replacement))
                return 0;
            replaced = before;
            replacement = after;
        }
        old += old_length;
        new += new_length;
    }
    return replaced;
}

static void end_hunk(Reader *reader)
{
    GArray *hunks = reader->file ? reader->file->hunks : NULL;
    if (hunks && hunks->len)
        g_array_index(hunks, Hunk, hunks->len - 1).replaced_word =
            find_replaced_word(reader->text[SIDE_BASE]->str, reader->text[SIDE_HEAD]->str);
    for (int side = 0; side < SIDES; side++)
        g_string_truncate(reader->text[side], 0);
}

static void read_line(Reader *reader, char *line)
{
    static const struct {
        const char *start;
        int side;
        size_t prefix_length; // of "a/" and "b/"
    } NAMES[] = {{"--- ", SIDE_BASE, 2},
                 {"+++ ", SIDE_HEAD, 2},
                 {"rename from ", SIDE_BASE, 0},
                 {"rename to ", SIDE_HEAD, 0}};
    if (g_str_has_prefix(line, "diff --git ")) {
        end_hunk(reader);
        end_header(reader);
        reader->file = NULL;
    } else if (g_str_has_prefix(line, "@@ -")) {
        end_hunk(reader);
        end_header(reader);
        Hunk hunk = read_hunk(line);
        if (reader->file)
            g_array_append_val(reader->file->hunks, hunk);
    } else if (reader->file && (*line == '-' || *line == '+')) {
        g_string_append_printf(reader->text[*line == '+' ? SIDE_HEAD : SIDE_BASE], "%s\n",
                               line + 1);
    }
    for (size_t i = 0; !reader->file && i < G_N_ELEMENTS(NAMES); i++) {
        if (g_str_has_prefix(line, NAMES[i].start))
            read_path(reader, NAMES[i].side, line + strlen(NAMES[i].start), NAMES[i].prefix_length);
    }
}

Edits *patch_read(const char *text, size_t size)
{
    g_autoptr(GString) removed = g_string_new(NULL), added = g_string_new(NULL);
    Reader reader = {edits_new(NULL), .text = {removed, added}};
    for (const char *end = text + size; text < end;) {
        const char *newline = memchr(text, '\n', end - text) ?: end;
        g_autofree char *line = g_strndup(text, newline - text);
        read_line(&reader, line);
        text = newline + (newline < end);
    }
    end_hunk(&reader);
    end_header(&reader);
    return reader.edits;
}
