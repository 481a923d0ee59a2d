#include "harness/harness.h"

#include "base/error.h"
#include "base/text.h"
#include "model/profile_edit.h"

// Those that tare recognises by itself, in the order in which they are asked.
static const Harness *const KNOWN[] = {NULL};

void catalogue_init(Catalogue *catalogue)
{
    *catalogue = (Catalogue){g_ptr_array_new_with_free_func(g_free),
                             g_hash_table_new(g_str_hash, g_str_equal)};
}

void catalogue_clear(Catalogue *catalogue)
{
    g_clear_pointer(&catalogue->by_name, g_hash_table_unref);
    g_clear_pointer(&catalogue->names, g_ptr_array_unref);
}

bool catalogue_has(const Catalogue *catalogue, const char *name)
{
    return g_hash_table_contains(catalogue->by_name, name);
}

void catalogue_add(Catalogue *catalogue, const char *name)
{
    if (catalogue_has(catalogue, name))
        return;
    char *copy = g_strdup(name);
    g_ptr_array_add(catalogue->names, copy);
    g_hash_table_add(catalogue->by_name, copy);
}

void profiles_keep_under(Profile **profiles, size_t count, const char *glob)
{
    g_autofree Profile **under = g_new0(Profile *, count);
    bool holds_most = true;
    for (size_t i = 0; i < count; i++) {
        under[i] = profile_under(profiles[i], glob);
        size_t column = profile_default_column(profiles[i]);
        holds_most &= profile_total(under[i], column) > profile_total(profiles[i], column) / 2;
    }
    for (size_t i = 0; i < count; i++) {
        profile_free(holds_most ? profiles[i] : under[i]);
        profiles[i] = holds_most ? under[i] : profiles[i];
    }
}

const Harness *harness_for(const Suite *suite, GError **error)
{
    const char *names[G_N_ELEMENTS(KNOWN)] = {NULL};
    for (size_t i = 0; KNOWN[i]; i++)
        names[i] = KNOWN[i]->name;
    if (suite->spec->harness) {
        int choice = text_choose(suite->spec->harness, "harness", names, error);
        return choice < 0 ? NULL : KNOWN[choice];
    }
    for (size_t i = 0; KNOWN[i] && !suite->spec->size_path; i++) {
        for (size_t side = suite->side_count; side-- > 0;) {
            if (suite->commands[side] && KNOWN[i]->recognises(suite->commands[side]))
                return KNOWN[i];
        }
    }
    return suite->spec->is_suite ? &HARNESS_HOOKS : &HARNESS_COMMAND;
}
