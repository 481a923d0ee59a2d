#include "compare/functions_matching.h"

#include "compare/functions_names.h"
#include "compare/functions_renames.h"

#include <string.h>

enum { MOST_PATH_PARTS = 16 };

// The last `parts` components of `path`.
static const char *path_tail(const char *path, size_t parts)
{
    if (!path || !parts)
        return "";
    const char *tail = path + strlen(path);
    while (tail > path && (tail[-1] != '/' || --parts))
        tail--;
    return tail;
}

typedef struct {
    int side;
    FunctionId function;
    const char *file;
} Namesake;

// Whether that many components of their paths tell apart the files of each side.
static bool tails_suffice(const GArray *namesakes, size_t parts)
{
    for (int side = 0; side < SIDES; side++) {
        g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < namesakes->len; i++) {
            const Namesake *namesake = &g_array_index(namesakes, Namesake, i);
            if (namesake->side != side || !namesake->file)
                continue;
            const char *tail = path_tail(namesake->file, parts);
            const char *other = g_hash_table_lookup(files, tail);
            if (other && other != namesake->file)
                return false;
            g_hash_table_insert(files, (char *)tail, (char *)namesake->file);
        }
    }
    return true;
}

static void match_namesakes(Matching *matching, const char *name, const GArray *namesakes)
{
    size_t parts = 0;
    while (parts < MOST_PATH_PARTS && !tails_suffice(namesakes, parts))
        parts++;
    g_autoptr(GHashTable) by_tail = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < namesakes->len; i++) {
        const Namesake *namesake = &g_array_index(namesakes, Namesake, i);
        const char *tail = path_tail(namesake->file, parts);
        if (!g_hash_table_contains(by_tail, tail)) {
            g_hash_table_insert(by_tail, (char *)tail, GUINT_TO_POINTER(matching->names->len));
            g_ptr_array_add(matching->names, g_strdup(name));
        }
        matching->match[namesake->side][namesake->function] =
            GPOINTER_TO_UINT(g_hash_table_lookup(by_tail, tail));
    }
}

Matching *matching_new(const Profile *const profiles[SIDES], ColumnPair columns, const Edits *edits)
{
    Matching *matching = g_new0(Matching, 1);
    matching->names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (int side = 0; side < SIDES; side++) {
        size_t count = profile_function_count(profiles[side]);
        matching->match[side] = g_new0(uint32_t, count);
        for (FunctionId id = 0; id < count; id++) {
            const Function *function = profile_function(profiles[side], id);
            g_autofree char *name = function_stable_name(function);
            GArray *namesakes = g_hash_table_lookup(by_name, name);
            if (!namesakes) {
                namesakes = g_array_new(false, false, sizeof(Namesake));
                g_hash_table_insert(by_name, g_steal_pointer(&name), namesakes);
            }
            Namesake namesake = {side, id, function->file};
            g_array_append_val(namesakes, namesake);
        }
    }

    GHashTableIter iterator;
    void *name = NULL, *namesakes = NULL;
    g_hash_table_iter_init(&iterator, by_name);
    while (g_hash_table_iter_next(&iterator, &name, &namesakes))
        match_namesakes(matching, name, namesakes);
    matching->base_names = g_new0(const char *, matching->names->len);
    renames_join(matching, profiles, columns, edits);
    return matching;
}

void matching_free(Matching *matching)
{
    if (!matching)
        return;
    g_ptr_array_unref(matching->names);
    for (int side = 0; side < SIDES; side++)
        g_free(matching->match[side]);
    g_free(matching->base_names);
    g_free(matching);
}
