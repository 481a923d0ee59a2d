#include "workspace/sources_patch.h"

#include <string.h>

typedef struct {
    Edits *edits;
    char *path[SIDES];
    FileEdits *file; // once the header of its patch has ended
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
        end_header(reader);
        reader->file = NULL;
    } else if (g_str_has_prefix(line, "@@ -")) {
        end_header(reader);
        Hunk hunk = read_hunk(line);
        if (reader->file)
            g_array_append_val(reader->file->hunks, hunk);
    }
    for (size_t i = 0; !reader->file && i < G_N_ELEMENTS(NAMES); i++) {
        if (g_str_has_prefix(line, NAMES[i].start))
            read_path(reader, NAMES[i].side, line + strlen(NAMES[i].start), NAMES[i].prefix_length);
    }
}

Edits *patch_read(const char *text, size_t size)
{
    Reader reader = {edits_new(NULL)};
    for (const char *end = text + size; text < end;) {
        const char *newline = memchr(text, '\n', end - text) ?: end;
        g_autofree char *line = g_strndup(text, newline - text);
        read_line(&reader, line);
        text = newline + (newline < end);
    }
    end_header(&reader);
    return reader.edits;
}
