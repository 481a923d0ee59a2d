#include "workspace/sources_scopes.h"

#include <string.h>

// A line that may open a block.
typedef struct {
    uint32_t line;
    size_t indent;
} Opening;

static bool is_blank(const char *line)
{
    const char *text = line + strspn(line, " \t");
    return !*text || *text == '#' || g_str_has_prefix(text, "//");
}

// Closes the blocks that end before the line. One that starts with a bracket belongs to its
// opening.
static void close_before(GArray *open, const char *line)
{
    size_t indent = strspn(line, " \t");
    size_t limit = indent + (strchr(")]}{", line[indent]) != NULL);
    while (open->len && g_array_index(open, Opening, open->len - 1).indent >= limit)
        g_array_set_size(open, open->len - 1);
}

static void note_scopes(Hunk *hunk, const GArray *open)
{
    for (size_t i = 0; i < MIN(open->len, MOST_SCOPES); i++)
        hunk->scopes[i] = g_array_index(open, Opening, i).line;
}

void scopes_find(FileEdits *file, char *const *lines)
{
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(Opening));
    Hunk *hunks = (Hunk *)file->hunks->data;
    size_t next = 0;
    for (uint32_t number = 1; next < file->hunks->len; number++) {
        const char *line = lines[number - 1];
        // Removed lines are taken to have belonged with the line before them.
        for (; next < file->hunks->len && !hunks[next].count[SIDE_HEAD] &&
               hunks[next].start[SIDE_HEAD] <= number;
             next++)
            note_scopes(&hunks[next], open);
        if (!line)
            break;
        if (!is_blank(line))
            close_before(open, line);
        const Hunk *hunk = next < file->hunks->len ? &hunks[next] : &(Hunk){{0, UINT32_MAX}};
        if (number >= hunk->start[SIDE_HEAD] && !is_blank(line))
            note_scopes(&hunks[next++], open);
        else if (number + 1 >= (uint64_t)hunk->start[SIDE_HEAD] + hunk->count[SIDE_HEAD] &&
                 hunk->count[SIDE_HEAD])
            next++;
        Opening opening = {number, strspn(line, " \t")};
        if (!is_blank(line) && !strchr(")]}{", line[opening.indent]))
            g_array_append_val(open, opening);
    }
}
