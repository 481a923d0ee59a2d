#include "compare/functions_lines.h"

#include "compare/functions_alignment.h"

#include <string.h>

static void file_lines_free(void *data)
{
    FileLines *file = data;
    g_clear_pointer(&file->hunks, g_array_unref);
    g_array_unref(file->rows);
    g_free(file);
}

static int order_of(uint32_t first, uint32_t second)
{
    return (first > second) - (first < second);
}

static int diff_order(const void *left, const void *right)
{
    const LineRow *first = left, *second = right;
    return order_of(first->position, second->position)
               ?: order_of(first->line[SIDE_HEAD], second->line[SIDE_HEAD])
                      ?: order_of(first->line[SIDE_BASE], second->line[SIDE_BASE]);
}

// Sorts the rows and joins those of one line.
static void join_rows(GArray *rows)
{
    g_array_sort(rows, diff_order);
    size_t kept = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const LineRow *row = &g_array_index(rows, LineRow, i);
        LineRow *last = kept ? &g_array_index(rows, LineRow, kept - 1) : NULL;
        if (!last || diff_order(last, row) != 0) {
            g_array_index(rows, LineRow, kept++) = *row;
            continue;
        }
        for (int side = 0; side < SIDES; side++) {
            last->self[side] = cost_add(last->self[side], row->self[side]);
            last->total[side] = cost_add(last->total[side], row->total[side]);
        }
    }
    g_array_set_size(rows, kept);
}

static LineRow row_of(const FileLines *file, int side, uint32_t line)
{
    LineRow row = {.position = line};
    row.line[side] = line;
    if (!file->hunks)
        return row;
    const FileEdits edits = {.hunks = file->hunks};
    uint32_t other = file_edits_counterpart(&edits, side, line);
    row.line[!side] = file_edits_hunk(&edits, side, line) ? 0 : other;
    row.position = side == SIDE_HEAD ? line : other;
    return row;
}

// Trees may lie in different places, so files are known by their last name.
static FileLines *find_file(GPtrArray *files, GHashTable *by_name, int side, const char *path,
                            const Edits *edits)
{
    const FileLines *own = files->pdata[0];
    if (g_strcmp0(path, own->path[side]) == 0)
        return files->pdata[0];
    const FileEdits *known = edits_file(edits, side, path);
    const char *name = known ? known->path[SIDE_HEAD] ?: path : path_file_name(path ?: "");
    FileLines *file = g_hash_table_lookup(by_name, name);
    if (!file) {
        file = g_new(FileLines, 1);
        *file = (FileLines){.rows = g_array_new(false, false, sizeof(LineRow))};
        g_ptr_array_add(files, file);
        g_hash_table_insert(by_name, (char *)name, file);
    }
    file->path[side] = path;
    return file;
}

// Git sees a function that has moved as one removed and another added.
static bool has_stayed(const FileEdits *edits, const uint32_t first_line[SIDES])
{
    if (!first_line[SIDE_BASE] || !first_line[SIDE_HEAD])
        return true;
    const Hunk *hunk = file_edits_hunk(edits, SIDE_BASE, first_line[SIDE_BASE]);
    return hunk ? hunk == file_edits_hunk(edits, SIDE_HEAD, first_line[SIDE_HEAD])
                : file_edits_counterpart(edits, SIDE_BASE, first_line[SIDE_BASE]) ==
                      first_line[SIDE_HEAD];
}

static GArray *guess_hunks(const FileLines *file, const uint32_t first_line[SIDES])
{
    g_autoptr(GArray) base = g_array_new(false, false, sizeof(LineCost));
    g_autoptr(GArray) head = g_array_new(false, false, sizeof(LineCost));
    for (size_t i = 0; i < file->rows->len; i++) {
        const LineRow *row = &g_array_index(file->rows, LineRow, i);
        int side = row->line[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
        LineCost cost = {.line = row->line[side], .self = row->self[side]};
        if (cost.self > 0)
            g_array_append_val(side == SIDE_HEAD ? head : base, cost);
    }
    bool has_both = first_line[SIDE_BASE] && first_line[SIDE_HEAD];
    return alignment_guess((GArray *[]){base, head},
                           has_both ? (int64_t)first_line[SIDE_HEAD] - first_line[SIDE_BASE] : 0);
}

static void pair_rows(FileLines *file, const uint32_t first_line[SIDES], const Edits *edits)
{
    join_rows(file->rows);
    // Lines that ran on one side only may well be on both.
    for (int side = 0; side < SIDES; side++) {
        const FileEdits *other = edits_file(edits, !side, file->path[!side]);
        if (!file->path[side] && other)
            file->path[side] = other->path[side];
    }
    if (!file->path[SIDE_BASE] || !file->path[SIDE_HEAD])
        return;
    const FileEdits *known = edits_file(edits, SIDE_BASE, file->path[SIDE_BASE]);
    file->is_guessed = !known || known != edits_file(edits, SIDE_HEAD, file->path[SIDE_HEAD]) ||
                       !has_stayed(known, first_line);
    file->hunks = file->is_guessed ? guess_hunks(file, first_line) : g_array_ref(known->hunks);
    for (size_t i = 0; i < file->rows->len; i++) {
        LineRow *row = &g_array_index(file->rows, LineRow, i);
        int side = row->line[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
        LineRow paired = row_of(file, side, row->line[side]);
        memcpy(row->line, paired.line, sizeof row->line);
        row->position = paired.position;
    }
    join_rows(file->rows);
}

GPtrArray *lines_pair(const Function *const functions[SIDES], GArray *const costs[SIDES],
                      const Edits *edits)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(file_lines_free);
    FileLines *own = g_new(FileLines, 1);
    *own = (FileLines){.rows = g_array_new(false, false, sizeof(LineRow))};
    g_ptr_array_add(files, own);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t first_line[SIDES] = {0};
    for (int side = 0; side < SIDES; side++) {
        if (!functions[side])
            continue;
        own->path[side] = functions[side]->file;
        first_line[side] = functions[side]->line;
        for (size_t i = 0; i < costs[side]->len; i++) {
            const LineCost *cost = &g_array_index(costs[side], LineCost, i);
            if (!cost->line || !cost->file || (!cost->self && !cost->total))
                continue;
            LineRow row = row_of(&(FileLines){0}, side, cost->line);
            row.self[side] = cost->self;
            row.total[side] = cost->total;
            g_array_append_val(find_file(files, by_name, side, cost->file, edits)->rows, row);
        }
    }
    for (size_t i = 0; i < files->len; i++)
        pair_rows(files->pdata[i], i == 0 ? first_line : (uint32_t[SIDES]){0}, edits);
    return files;
}

void file_lines_fill(FileLines *file, uint32_t first, uint32_t last)
{
    int side = file->path[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    for (uint64_t line = MAX(first, 1); line <= last; line++) {
        LineRow row = row_of(file, side, line);
        g_array_append_val(file->rows, row);
    }
    for (size_t i = 0; file->hunks && !file->is_guessed && i < file->hunks->len; i++) {
        const Hunk *hunk = &g_array_index(file->hunks, Hunk, i);
        bool is_among = hunk->start[SIDE_HEAD] >= first && hunk->start[SIDE_HEAD] <= last;
        // A long removal is mostly of other functions.
        enum { LONGEST_REMOVAL = 40 };
        for (uint32_t k = 0; is_among && k < MIN(hunk->count[SIDE_BASE], LONGEST_REMOVAL); k++) {
            LineRow row = row_of(file, SIDE_BASE, hunk->start[SIDE_BASE] + k);
            g_array_append_val(file->rows, row);
        }
    }
    join_rows(file->rows);
}

static const Hunk *hunk_of(const FileLines *file, const LineRow *row)
{
    int side = row->line[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    return file->hunks ? file_edits_hunk(&(FileEdits){.hunks = file->hunks}, side, row->line[side])
                       : NULL;
}

// The lines of a hunk changed as one, and the costliest that the head has stands for them.
SourceLine lines_find_change(const GPtrArray *files, bool has_grown)
{
    SourceLine found = {0};
    double most = 0;
    for (size_t i = 0; i < files->len; i++) {
        const FileLines *file = files->pdata[i];
        for (size_t first = 0, end = 0; first < file->rows->len; first = end) {
            const LineRow *rows = &g_array_index(file->rows, LineRow, 0), *chief = &rows[first];
            const Hunk *hunk = hunk_of(file, chief);
            double change = 0;
            do {
                change += (double)rows[end].self[SIDE_HEAD] - (double)rows[end].self[SIDE_BASE];
                chief = rows[end].self[SIDE_HEAD] > chief->self[SIDE_HEAD] ? &rows[end] : chief;
            } while (++end < file->rows->len && hunk && hunk_of(file, &rows[end]) == hunk);
            if ((has_grown ? change : -change) > most) {
                most = has_grown ? change : -change;
                found =
                    (SourceLine){file->path[SIDE_HEAD] ?: file->path[SIDE_BASE], chief->position};
            }
        }
    }
    return found;
}
