#include "report/listing.h"

#include "base/text.h"

enum { LONGEST_LINE = 240 };

static json_t *line_json(uint32_t line)
{
    return line ? json_integer(line) : json_null();
}

static json_t *row_json(const Listing *listing, const FileLines *file, const LineRow *row)
{
    const char *source = listing_row_source(listing, file, row);
    g_autofree char *text = source ? text_shorten(source, LONGEST_LINE) : NULL;
    return json_pack(
        "{s:o, s:o, s:I, s:I, s:I, s:I, s:o}", "base_line", line_json(row->line[SIDE_BASE]),
        "head_line", line_json(row->line[SIDE_HEAD]), "base", (json_int_t)row->self[SIDE_BASE],
        "head", (json_int_t)row->self[SIDE_HEAD], "base_total", (json_int_t)row->total[SIDE_BASE],
        "head_total", (json_int_t)row->total[SIDE_HEAD], "text", json_text(text));
}

static json_t *file_json(const Listing *listing, const FileLines *file)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < file->rows->len; i++)
        json_array_append_new(rows,
                              row_json(listing, file, &g_array_index(file->rows, LineRow, i)));
    return json_pack("{s:o, s:b, s:o}", "file",
                     json_text(file->path[SIDE_HEAD] ?: file->path[SIDE_BASE]), "guessed",
                     file->is_guessed, "lines", rows);
}

static json_t *instruction_json(const AssemblyRow *row)
{
    const Instruction *base = row->instruction[SIDE_BASE], *head = row->instruction[SIDE_HEAD];
    g_autofree char *address = g_strdup_printf("%" G_GINT64_MODIFIER "x", row->shown->elf_address);
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "address", address, "text",
                     json_text(row->shown->text), "base",
                     base ? json_integer(base->count) : json_null(), "head",
                     head ? json_integer(head->count) : json_null(), "file",
                     json_text(row->frame->file), "line", line_json(row->frame->line));
}

json_t *listing_json(const Listing *listing, bool with_assembly)
{
    const Sides *sides = listing->subject->sides;
    json_t *files = json_array();
    for (size_t i = 0; i < listing->files->len; i++)
        json_array_append_new(files, file_json(listing, listing->files->pdata[i]));
    json_t *object = json_pack(
        "{s:o, s:I, s:I, s:o}", "name", json_text(sides->matching->names->pdata[listing->match]),
        "base", (json_int_t)sides->sides[SIDE_BASE].usage[listing->match].self, "head",
        (json_int_t)sides->sides[SIDE_HEAD].usage[listing->match].self, "files", files);
    if (!with_assembly)
        return object;
    json_t *instructions = json_array();
    for (size_t i = 0; i < listing->assembly->len; i++)
        json_array_append_new(instructions,
                              instruction_json(&g_array_index(listing->assembly, AssemblyRow, i)));
    json_object_set_new(object, "instructions", instructions);
    if (listing->unkept_side)
        json_object_set_new(object, "not_kept", json_string(listing->unkept_side));
    return object;
}
