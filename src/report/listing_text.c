#include "report/listing.h"

#include "base/text.h"
#include "base/units.h"
#include "report/phrases.h"
#include "report/table.h"

enum { LONGEST_LINE = 160, MOST_COLUMNS = 5 };

// Figures aligned to the right, then code as it is. A table would shorten and escape the code.
typedef struct {
    char *cells[MOST_COLUMNS];
    char *code;
    Tone tone;
} Row;

static void row_clear(void *data)
{
    Row *row = data;
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        g_free(row->cells[i]);
    g_free(row->code);
}

static GArray *rows_new(const char *const headings[MOST_COLUMNS], const char *title)
{
    GArray *rows = g_array_new(false, false, sizeof(Row));
    g_array_set_clear_func(rows, row_clear);
    Row row = {.code = g_strconcat("  ", title, NULL), .tone = TONE_FAINT};
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        row.cells[i] = g_strdup(headings[i]);
    return g_array_append_val(rows, row);
}

// Markdown gets an indented block, which no text in it can end. Columns without a heading or
// without a figure are left out.
static void append_rows(const GArray *rows, const Style *style, GString *out)
{
    const Row *all = (const Row *)rows->data;
    size_t widths[MOST_COLUMNS] = {0};
    for (size_t k = 0; k < MOST_COLUMNS; k++) {
        for (size_t i = 1; all->cells[k] && i < rows->len; i++)
            widths[k] = MAX(widths[k], text_width(all[i].cells[k] ?: ""));
        widths[k] = widths[k] ? MAX(widths[k], text_width(all->cells[k])) : 0;
    }
    bool is_markdown = style_is_markdown(style);
    for (const Row *row = all; row < all + rows->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t k = 0; k < MOST_COLUMNS; k++) {
            g_autofree char *cell = text_printable(row->cells[k] ?: "");
            if (widths[k])
                g_string_append_printf(
                    line, "%*s%s  ", (int)(widths[k] - MIN(text_width(cell), widths[k])), "", cell);
        }
        g_strchomp(g_string_append(line, row->code)->str);
        g_string_append(out, is_markdown ? "    " : "  ");
        style_append(is_markdown ? &(Style){STYLE_TEXT} : style, row->tone, line->str, out);
        g_string_append_c(out, '\n');
    }
}

static char *code_of(const Listing *listing, bool in_base, bool in_head, const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text ?: "", "\t", -1);
    g_autofree char *spaced = g_strjoinv("    ", pieces);
    g_autofree char *code = text_shorten(spaced, LONGEST_LINE);
    bool is_same = listing->subject->stand_in || (in_base && in_head);
    return g_strconcat(is_same ? "  " : in_head ? "+ " : "- ", code, NULL);
}

static char *figure(int64_t cost, const Column *column)
{
    return cost ? format_quantity((double)cost, column->unit) : NULL;
}

static char *change(const int64_t costs[SIDES], const Column *column)
{
    int64_t delta = cost_subtract(costs[SIDE_HEAD], costs[SIDE_BASE]);
    return delta ? phrase_delta(delta, column) : NULL;
}

static Tone tone_of(const Listing *listing, const int64_t costs[SIDES])
{
    if (listing->subject->stand_in || costs[SIDE_BASE] == costs[SIDE_HEAD])
        return costs[SIDE_HEAD] ? TONE_PLAIN : TONE_FAINT;
    return costs[SIDE_HEAD] > costs[SIDE_BASE] ? TONE_BAD : TONE_GOOD;
}

static Row source_row(const Listing *listing, const FileLines *file, const LineRow *line)
{
    const Column *column = listing->subject->column;
    int64_t called[SIDES];
    for (int side = 0; side < SIDES; side++)
        called[side] = cost_subtract(line->total[side], line->self[side]);
    return (Row){
        {figure(line->self[SIDE_BASE], column), figure(line->self[SIDE_HEAD], column),
         change(line->self, column),
         listing->subject->stand_in ? figure(called[SIDE_HEAD], column) : change(called, column),
         g_strdup_printf("%u", line->line[SIDE_HEAD] ?: line->line[SIDE_BASE])},
        code_of(listing, line->line[SIDE_BASE], line->line[SIDE_HEAD],
                listing_row_source(listing, file, line)),
        tone_of(listing, line->total)};
}

static void append_file(const Listing *listing, const FileLines *file, const Style *style,
                        GString *out)
{
    static const char *const ALONE[] = {NULL, "self", NULL, "in calls", "line"};
    static const char *const PAIRED[] = {"base", "head", "change", "in calls", "line"};
    g_autofree char *title =
        g_strconcat(file->path[SIDE_HEAD] ?: file->path[SIDE_BASE],
                    file->is_guessed ? " (lines paired by their costs)" : "", NULL);
    g_autoptr(GArray) rows = rows_new(listing->subject->stand_in ? ALONE : PAIRED, title);
    for (size_t i = 0; i < file->rows->len; i++) {
        const LineRow *line = &g_array_index(file->rows, LineRow, i);
        Row row = source_row(listing, file, line);
        if (i && line->position > line[-1].position + 1 && listing_row_source(listing, file, line))
            g_array_append_vals(rows, &(Row){.code = g_strdup("  ..."), .tone = TONE_FAINT}, 1);
        g_array_append_val(rows, row);
    }
    append_rows(rows, style, out);
}

static void append_assembly(const Listing *listing, const Style *style, GString *out)
{
    static const Column COUNT = {.unit = "count"};
    static const char *const ALONE[] = {NULL, "runs", NULL, "line", "address"};
    static const char *const PAIRED[] = {"base", "head", "change", "line", "address"};
    g_autoptr(GArray) rows = rows_new(listing->subject->stand_in ? ALONE : PAIRED, "instruction");
    for (size_t i = 0; i < listing->assembly->len; i++) {
        const AssemblyRow *pair = &g_array_index(listing->assembly, AssemblyRow, i);
        const Instruction *base = pair->instruction[SIDE_BASE],
                          *head = pair->instruction[SIDE_HEAD];
        const Frame *frame = pair->frame;
        int64_t counts[SIDES] = {base ? base->count : 0, head ? head->count : 0};
        bool is_new_line = frame->line && frame->file &&
                           (!i || frame->line != pair[-1].frame->line ||
                            g_strcmp0(frame->file, pair[-1].frame->file) != 0);
        Row row = {{figure(counts[SIDE_BASE], &COUNT), figure(counts[SIDE_HEAD], &COUNT),
                    listing->unkept_side ? NULL : change(counts, &COUNT),
                    is_new_line ? g_strdup_printf("%s:%u", path_file_name(frame->file), frame->line)
                                : NULL,
                    g_strdup_printf("%" G_GINT64_MODIFIER "x", pair->shown->elf_address)},
                   code_of(listing, base, head, pair->shown->text),
                   tone_of(listing, counts)};
        row.code[0] = listing->unkept_side ? ' ' : row.code[0];
        row.tone = listing->unkept_side ? TONE_PLAIN : row.tone;
        g_array_append_val(rows, row);
    }
    append_rows(rows, style, out);
    if (listing->unkept_side)
        g_string_append_printf(
            out, "\n  The %s's instructions were too small a part of its cost to be kept.\n",
            listing->unkept_side);
}

static void append_heading(const Listing *listing, const Style *style, GString *out)
{
    const Subject *subject = listing->subject;
    const Side *sides = subject->sides->sides;
    const char *unit = subject->column->unit;
    g_autofree char *name =
        phrase_function_name(subject->sides->matching->names->pdata[listing->match]);
    g_autofree char *base =
        format_quantity((double)sides[SIDE_BASE].usage[listing->match].self, unit);
    g_autofree char *head =
        format_quantity((double)sides[SIDE_HEAD].usage[listing->match].self, unit);
    g_autofree char *cost =
        g_strdup_printf(": %s%s%s %s of its own", subject->stand_in ? "" : base,
                        subject->stand_in ? "" : " to ", head, subject->column->name);
    style_append(style, TONE_STRONG, name, out);
    style_append(style, TONE_PLAIN, cost, out);
    g_string_append(out, style_is_markdown(style) ? "\n\n" : "\n");
}

void listing_append_text(const Listing *listing, bool as_assembly, const Style *style, GString *out)
{
    append_heading(listing, style, out);
    if (as_assembly && listing->assembly->len)
        append_assembly(listing, style, out);
    else if (as_assembly)
        g_string_append(
            out, "  None of its instructions was kept: it is too small a part of the cost.\n");
    else if (!listing->files->len)
        g_string_append(out, "  None of its lines is known.\n");
    for (size_t i = 0; !as_assembly && i < listing->files->len; i++)
        append_file(listing, listing->files->pdata[i], style, g_string_append(out, i ? "\n" : ""));
}
