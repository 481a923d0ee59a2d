#include "report/html_listing.h"

#include "base/text.h"
#include "model/profile_analysis.h"

enum { MOST_LINES = 12, CONTEXT_LINES = 2, LONGEST_LINE = 240 };

typedef struct {
    int64_t position; // its line in the head or, if an edit removed it, the line that follows there
    int64_t line[SIDES]; // 0 on the side that lacks it
    int64_t cost[SIDES];
    bool shown;
} Row;

// How the lines of the two sides correspond.
typedef struct {
    const GArray *edits; // of Hunk, or NULL
    int64_t shift;       // without edits: how far the function moved down
    bool present[SIDES];
} Pairing;

static Row row_of(const Pairing *pairing, int side, int64_t line)
{
    Row row = {.position = line};
    row.line[side] = line;
    if (!pairing->present[!side])
        return row;
    int64_t shift = pairing->shift;
    for (size_t i = 0; pairing->edits && i < pairing->edits->len; i++) {
        const Hunk *hunk = &g_array_index(pairing->edits, Hunk, i);
        int64_t start = side == SIDE_HEAD ? hunk->start[SIDE_HEAD] : hunk->start[SIDE_BASE];
        int64_t count = side == SIDE_HEAD ? hunk->count[SIDE_HEAD] : hunk->count[SIDE_BASE];
        if (line < start)
            break;
        if (line < start + count) {
            row.position = side == SIDE_HEAD ? line : hunk->start[SIDE_HEAD];
            return row;
        }
        shift += (int64_t)hunk->count[SIDE_HEAD] - hunk->count[SIDE_BASE];
    }
    row.line[!side] = MAX(side == SIDE_HEAD ? line - shift : line + shift, 0);
    row.position = row.line[SIDE_HEAD];
    return row;
}

static int order_of(int64_t first, int64_t second)
{
    return (first > second) - (first < second);
}

static int listing_order(const void *left, const void *right)
{
    const Row *first = left, *second = right;
    return order_of(first->position, second->position)
               ?: order_of(first->line[SIDE_HEAD], second->line[SIDE_HEAD])
                      ?: order_of(first->line[SIDE_BASE], second->line[SIDE_BASE]);
}

static int64_t change_in(const Row *row)
{
    return llabs(cost_subtract(row->cost[SIDE_HEAD], row->cost[SIDE_BASE]));
}

static int larger_change_first(const void *left, const void *right)
{
    return order_of(change_in(right), change_in(left));
}

// Sorts the rows and joins those of one line.
static void join_rows(GArray *rows)
{
    g_array_sort(rows, listing_order);
    size_t kept = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        Row *last = kept ? &g_array_index(rows, Row, kept - 1) : NULL;
        if (!last || listing_order(last, row) != 0) {
            g_array_index(rows, Row, kept++) = *row;
            continue;
        }
        for (int side = 0; side < SIDES; side++)
            last->cost[side] = cost_add(last->cost[side], row->cost[side]);
        last->shown |= row->shown;
    }
    g_array_set_size(rows, kept);
}

static GArray *collect_rows(const ListingSide sides[SIDES], const Pairing *pairing)
{
    GArray *rows = g_array_new(false, false, sizeof(Row));
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; sides[side].file && i < sides[side].costs->len; i++) {
            const LineCost *cost = &g_array_index(sides[side].costs, LineCost, i);
            if (!cost->line || g_strcmp0(cost->file, sides[side].file) != 0)
                continue;
            Row row = row_of(pairing, side, cost->line);
            row.cost[side] = cost->self;
            g_array_append_val(rows, row);
        }
    }
    join_rows(rows);
    return rows;
}

// Marks the rows that changed most, and those around them among the `length` lines of one side.
static void choose_rows(GArray *rows, const Pairing *pairing, int64_t length)
{
    int side = pairing->present[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    g_array_sort(rows, larger_change_first);
    size_t count = MIN(rows->len, MOST_LINES);
    for (size_t i = 0; i < count && change_in(&g_array_index(rows, Row, i)); i++) {
        g_array_index(rows, Row, i).shown = true;
        int64_t position = g_array_index(rows, Row, i).position;
        int64_t last = MIN(position + CONTEXT_LINES, length);
        for (int64_t line = MAX(position - CONTEXT_LINES, 1); line <= last; line++) {
            Row context = row_of(pairing, side, line);
            context.shown = true;
            g_array_append_val(rows, context);
        }
    }
    join_rows(rows);
}

static json_t *row_json(const Row *row, const GPtrArray *const text[SIDES])
{
    int side = row->line[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    g_autofree char *line = text[side] && row->line[side] <= text[side]->len
                                ? text_shorten(text[side]->pdata[row->line[side] - 1], LONGEST_LINE)
                                : NULL;
    return json_pack("{s:I, s:I, s:I, s:I, s:o}", "baseLine", (json_int_t)row->line[SIDE_BASE],
                     "headLine", (json_int_t)row->line[SIDE_HEAD], "base",
                     (json_int_t)row->cost[SIDE_BASE], "head", (json_int_t)row->cost[SIDE_HEAD],
                     "text", json_text(line));
}

json_t *html_listing(const ListingSide sides[SIDES], Sources *sources)
{
    const ListingSide *base = &sides[SIDE_BASE], *head = &sides[SIDE_HEAD];
    Pairing pairing = {.present = {base->file, head->file}};
    if (base->file && g_strcmp0(base->file, head->file) == 0)
        pairing.edits = sources_edits(sources, base->run, head->run, base->file);
    if (!pairing.edits && base->first_line && head->first_line)
        pairing.shift = (int64_t)head->first_line - base->first_line;
    const GPtrArray *text[SIDES] = {NULL};
    for (int side = 0; side < SIDES; side++)
        text[side] =
            sides[side].file ? sources_lines(sources, sides[side].run, sides[side].file) : NULL;

    g_autoptr(GArray) rows = collect_rows(sides, &pairing);
    const GPtrArray *context = text[head->file ? SIDE_HEAD : SIDE_BASE];
    choose_rows(rows, &pairing, context ? context->len : 0);
    g_autoptr(json_t) shown = json_array();
    for (size_t i = 0; i < rows->len; i++) {
        if (g_array_index(rows, Row, i).shown)
            json_array_append_new(shown, row_json(&g_array_index(rows, Row, i), text));
    }
    if (json_array_size(shown) == 0)
        return NULL;
    return json_pack("{s:o, s:b, s:O}", "file", json_text(head->file ?: base->file), "guessed",
                     base->file && head->file && !pairing.edits, "rows", shown);
}
