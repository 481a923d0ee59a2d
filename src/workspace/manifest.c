#include "workspace/manifest.h"

#include "base/copy.h"
#include "base/cursor.h"
#include "base/digest.h"
#include "base/files.h"

// The file is NUL-terminated strings: the recipe, then a name and a stamp for each entry.
typedef struct {
    const char *root;
    GString *text;      // when writing
    GHashTable *stamps; // when restoring: those not yet met
} Survey;

static bool is_git_directory(const char *name)
{
    return g_str_equal(name, ".git") || g_str_has_suffix(name, "/.git");
}

static char *entry_stamp(const struct stat *status)
{
    return S_ISDIR(status->st_mode) ? g_strdup("directory") : file_stamp(status);
}

static WalkStep note_entry(const char *path, const struct stat *status, void *data,
                           G_GNUC_UNUSED GError **error)
{
    Survey *survey = data;
    const char *name = path_below(survey->root, path);
    g_autofree char *stamp = entry_stamp(status);
    g_string_append_len(survey->text, name, strlen(name) + 1);
    g_string_append_len(survey->text, stamp, strlen(stamp) + 1);
    return is_git_directory(name) ? WALK_PAST : WALK_ON;
}

bool manifest_write(const char *path, const char *recipe, const char *root, GError **error)
{
    g_autoptr(GString) text = g_string_new_len(recipe, strlen(recipe) + 1);
    return walk(root, note_entry, &(Survey){root, text}, error) &&
           file_write(path, text->str, text->len, error);
}

bool manifest_is_for(const char *path, const char *recipe)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    return bytes && g_bytes_get_size(bytes) > strlen(recipe) &&
           memcmp(g_bytes_get_data(bytes, NULL), recipe, strlen(recipe) + 1) == 0;
}

static WalkStep restore_entry(const char *path, const struct stat *status, void *data,
                              GError **error)
{
    Survey *survey = data;
    const char *name = path_below(survey->root, path);
    const char *expected = g_hash_table_lookup(survey->stamps, name);
    if (!expected)
        return tree_remove(path, error) ? WALK_PAST : WALK_FAILED;
    g_autofree char *stamp = entry_stamp(status);
    if (!g_str_equal(stamp, expected))
        return WALK_FAILED;
    g_hash_table_remove(survey->stamps, name);
    return is_git_directory(name) ? WALK_PAST : WALK_ON;
}

bool manifest_restore(const char *path, const char *root)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    if (!bytes)
        return false;
    g_autoptr(GHashTable) stamps = g_hash_table_new(g_str_hash, g_str_equal);
    Cursor cursor = cursor_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    cursor_string(&cursor);
    while (cursor.left > 0) {
        const char *name = cursor_string(&cursor);
        const char *stamp = cursor_string(&cursor);
        if (cursor.overrun)
            return false;
        g_hash_table_insert(stamps, (void *)name, (void *)stamp);
    }
    return walk(root, restore_entry, &(Survey){root, NULL, stamps}, NULL) &&
           g_hash_table_size(stamps) == 0;
}

char *manifest_contents(const char *path, const char *root)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    if (!bytes)
        return NULL;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    Cursor cursor = cursor_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    cursor_string(&cursor);
    while (cursor.left > 0 && !cursor.overrun) {
        const char *name = cursor_string(&cursor);
        cursor_string(&cursor);
        g_autofree char *file = g_build_filename(root, name, NULL);
        digest_add(digest, name);
        digest_add_file(digest, file);
    }
    return g_strdup(g_checksum_get_string(digest));
}
