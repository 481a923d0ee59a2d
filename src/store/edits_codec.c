#include "store/edits_codec.h"

#include "base/error.h"

// The start and the count on each side, the word that it replaces, then its scopes.
static json_t *write_hunk(const Hunk *hunk)
{
    json_t *numbers =
        json_pack("[i, i, i, i, i]", hunk->start[SIDE_BASE], hunk->count[SIDE_BASE],
                  hunk->start[SIDE_HEAD], hunk->count[SIDE_HEAD], hunk->replaced_word);
    for (size_t i = 0; i < MOST_SCOPES && hunk->scopes[i]; i++)
        json_array_append_new(numbers, json_integer(hunk->scopes[i]));
    return numbers;
}

json_t *edits_codec_write(const Edits *edits)
{
    json_t *files = json_array();
    for (size_t i = 0; i < edits->files->len; i++) {
        const FileEdits *file = edits->files->pdata[i];
        json_t *hunks = json_array();
        for (size_t k = 0; k < file->hunks->len; k++) {
            const Hunk *hunk = &g_array_index(file->hunks, Hunk, k);
            json_array_append_new(hunks, write_hunk(hunk));
        }
        json_array_append_new(files,
                              json_pack("{s:o, s:o, s:o}", "base", json_text(file->path[SIDE_BASE]),
                                        "head", json_text(file->path[SIDE_HEAD]), "hunks", hunks));
    }
    return json_pack("{s:o, s:o}", "base_commit", json_text(edits->base_commit), "files", files);
}

enum { WORD_INDEX = 2 * SIDES };

static uint32_t read_number(const json_t *numbers, size_t index)
{
    double number = json_number_value(json_array_get(numbers, index));
    return (uint32_t)CLAMP(number, 0, INT32_MAX);
}

static bool read_hunk(const json_t *numbers, GArray *hunks)
{
    Hunk hunk;
    const Hunk *last = hunks->len ? &g_array_index(hunks, Hunk, hunks->len - 1) : &(Hunk){0};
    for (size_t side = 0; side < SIDES; side++) {
        double start = json_number_value(json_array_get(numbers, 2 * side));
        double count = json_number_value(json_array_get(numbers, 2 * side + 1));
        if (start < MAX(last->start[side] + last->count[side], 1) || count < 0 ||
            start + count > INT32_MAX)
            return false;
        hunk.start[side] = (uint32_t)start;
        hunk.count[side] = (uint32_t)count;
    }
    hunk.replaced_word = read_number(numbers, WORD_INDEX);
    for (size_t i = 0; i < MOST_SCOPES; i++)
        hunk.scopes[i] = read_number(numbers, WORD_INDEX + 1 + i);
    g_array_append_val(hunks, hunk);
    return true;
}

Edits *edits_codec_read(const json_t *object, GError **error)
{
    g_autoptr(Edits) edits = edits_new(json_text_member(object, "base_commit"));
    const json_t *files = json_object_get(object, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *item = json_array_get(files, i), *hunks = json_object_get(item, "hunks");
        FileEdits *file =
            edits_add_file(edits, json_text_member(item, "base"), json_text_member(item, "head"));
        for (size_t k = 0; k < json_array_size(hunks); k++) {
            if (!read_hunk(json_array_get(hunks, k), file->hunks)) {
                fail(error, TARE_ERROR_BAD_DATA, "'hunks' has a value that tare never writes");
                return NULL;
            }
        }
    }
    return g_steal_pointer(&edits);
}
