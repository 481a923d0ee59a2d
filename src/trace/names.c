#include "trace/names.h"

#include "base/error.h"

#include <stdint.h>
#include <string.h>

struct Names {
    GPtrArray *list;
    GHashTable *positions; // of each name's first mention
    size_t examined;
};

Names *names_new_take(GPtrArray *list)
{
    Names *names = g_new(Names, 1);
    *names = (Names){list, g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = list->len; i-- > 0;)
        g_hash_table_insert(names->positions, list->pdata[i], GUINT_TO_POINTER(i));
    g_ptr_array_add(list, NULL);
    return names;
}

void names_free(Names *names)
{
    if (!names)
        return;
    g_ptr_array_unref(names->list);
    g_hash_table_unref(names->positions);
    g_free(names);
}

const char *const *names_all(const Names *names)
{
    return (const char *const *)names->list->pdata;
}

bool names_contain(const Names *names, const char *name)
{
    return g_hash_table_contains(names->positions, name);
}

bool name_has_word(const char *name, const char *const *words)
{
    uint32_t initials = 0; // a bit for each letter, in either case
    for (const char *const *word = words; *word; word++)
        initials |= 1U << (**word & 31);
    for (const char *at = name; *at; at++)
        for (const char *const *word = words; initials >> (*at & 31) & 1 && *word; word++) {
            size_t length = 0;
            while ((*word)[length] && (at[length] | 0x20) == (*word)[length])
                length++;
            if (!(*word)[length] && !g_ascii_islower(at[length]))
                return true;
        }
    return false;
}

GStrv split_words(const char *text, const char *separators)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) words = g_strsplit_set(text, separators, -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_strv_builder_add(builder, *word);
    return g_strv_builder_end(builder);
}

bool is_number(const char *text)
{
    char *end = NULL;
    g_ascii_strtoll(text, &end, 0);
    return *text && !*end;
}

bool is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?");
}

static void add_matches(Names *names, const char *pattern, GArray *selected)
{
    if (!is_glob(pattern)) {
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(names->positions, pattern));
        if (names_contain(names, pattern))
            g_array_append_val(selected, position);
        return;
    }
    g_autoptr(GPatternSpec) glob = g_pattern_spec_new(pattern);
    const char *const *all = names_all(names);
    for (guint i = 0; all[i]; i++, names->examined++)
        if (g_pattern_spec_match_string(glob, all[i]))
            g_array_append_val(selected, i);
}

static void extend_to(Names *names, const char *last, GArray *selected)
{
    const char *const *all = names_all(names);
    guint first = g_array_index(selected, guint, 0);
    g_array_set_size(selected, 0);
    for (guint i = first; all[i]; i++, names->examined++) {
        g_array_append_val(selected, i);
        if (g_str_equal(all[i], last))
            return;
    }
    g_array_set_size(selected, 0);
}

GArray *names_select(Names *names, const char *pattern, const char *last, GError **error)
{
    g_autoptr(GArray) selected = g_array_new(false, false, sizeof(guint));
    add_matches(names, pattern, selected);
    if (last && selected->len)
        extend_to(names, last, selected);
    if (names->examined <= NAMES_MAX_EXAMINED)
        return g_steal_pointer(&selected);
    fail(error, TARE_ERROR_BAD_DATA,
         "the globs and ranges take more than the limit of %d million comparisons with the "
         "header's names; write some of them as plain names",
         NAMES_MAX_EXAMINED / 1000000);
    return NULL;
}
