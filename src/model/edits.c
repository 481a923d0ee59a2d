#include "model/edits.h"

#include <string.h>

static void file_edits_free(void *data)
{
    FileEdits *file = data;
    for (int side = 0; side < SIDES; side++)
        g_free(file->path[side]);
    g_array_unref(file->hunks);
    g_free(file);
}

Edits *edits_new(const char *base_commit)
{
    Edits *edits = g_new(Edits, 1);
    edits->base_commit = g_strdup(base_commit);
    edits->files = g_ptr_array_new_with_free_func(file_edits_free);
    for (int side = 0; side < SIDES; side++)
        edits->by_path[side] = g_hash_table_new(g_str_hash, g_str_equal);
    return edits;
}

void edits_free(Edits *edits)
{
    if (!edits)
        return;
    for (int side = 0; side < SIDES; side++)
        g_hash_table_unref(edits->by_path[side]);
    g_ptr_array_unref(edits->files);
    g_free(edits->base_commit);
    g_free(edits);
}

FileEdits *edits_add_file(Edits *edits, const char *base_path, const char *head_path)
{
    FileEdits *file = g_new(FileEdits, 1);
    *file = (FileEdits){{g_strdup(base_path), g_strdup(head_path)},
                        g_array_new(false, false, sizeof(Hunk))};
    g_ptr_array_add(edits->files, file);
    for (int side = 0; side < SIDES; side++) {
        if (file->path[side])
            g_hash_table_replace(edits->by_path[side], file->path[side], file);
    }
    return file;
}

void edits_merge(Edits *into, const Edits *from)
{
    for (size_t i = 0; i < from->files->len; i++) {
        const FileEdits *file = from->files->pdata[i];
        const char *base = file->path[SIDE_BASE], *head = file->path[SIDE_HEAD];
        if (!edits_file(into, SIDE_BASE, base) && !edits_file(into, SIDE_HEAD, head))
            g_array_append_vals(edits_add_file(into, base, head)->hunks, file->hunks->data,
                                file->hunks->len);
    }
}

const FileEdits *edits_file(const Edits *edits, int side, const char *path)
{
    return edits && path ? g_hash_table_lookup(edits->by_path[side], path) : NULL;
}

uint32_t word_hash(const char *text, size_t *length)
{
    *length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$");
    // Saved runs hold it, so it must not depend on GLib's choice of a hash.
    uint32_t hash = 0;
    for (size_t i = 0; i < *length; i++)
        hash = hash * 131 + (uint8_t)text[i];
    return hash % INT32_MAX ?: 1;
}

// The last hunk that starts at or before the line, or NULL.
static const Hunk *hunk_before(const FileEdits *file, int side, uint32_t line)
{
    size_t low = 0, high = file->hunks->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (g_array_index(file->hunks, Hunk, middle).start[side] <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &g_array_index(file->hunks, Hunk, low - 1) : NULL;
}

const Hunk *file_edits_hunk(const FileEdits *file, int side, uint32_t line)
{
    const Hunk *hunk = hunk_before(file, side, line);
    return hunk && line - hunk->start[side] < hunk->count[side] ? hunk : NULL;
}

uint32_t file_edits_counterpart(const FileEdits *file, int side, uint32_t line)
{
    const Hunk *hunk = hunk_before(file, side, line);
    if (!hunk)
        return line;
    uint32_t into = line - hunk->start[side];
    return hunk->start[!side] +
           (into < hunk->count[side] ? 0 : hunk->count[!side] + into - hunk->count[side]);
}

bool hunk_touches(const Hunk *hunk, int side, uint32_t first, uint32_t last)
{
    return hunk->start[side] <= last && (uint64_t)hunk->start[side] + hunk->count[side] > first;
}
