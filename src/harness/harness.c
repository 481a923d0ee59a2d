#include "harness/harness.h"

#include "base/error.h"
#include "base/text.h"
#include "harness/outside/outside.h"
#include "harness/outside/words.h"
#include "model/profile_edit.h"

// Those that tare recognises by itself, in the order in which they are asked.
static const Harness *const KNOWN[] = {
    &HARNESS_GO,
    &HARNESS_PYTEST_BENCHMARK,
    &HARNESS_VITEST,
    &HARNESS_JMH,
    &HARNESS_GOOGLE_BENCHMARK,
    &HARNESS_CATCH2,
    &HARNESS_CRITERION,
    &HARNESS_LIBTEST,
    &HARNESS_PRINTED,
    NULL,
};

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

static bool has_benchmarks(const Harness *harness, const Suite *suite, size_t side)
{
    Suite probe = {suite->spec, 1, {suite->commands[side]}, .diagnostics = suite->diagnostics};
    catalogue_init(probe.catalogues);
    harness->open(&probe);
    bool has_any = harness->list(&probe, 0, NULL);
    harness->close(&probe);
    catalogue_clear(probe.catalogues);
    return has_any;
}

// Under `run:`, the runner of a project's tests is a plain command unless some are benchmarks.
static bool is_suite_of(const Harness *harness, const Suite *suite, size_t side)
{
    g_autoptr(Command) command = suite->commands[side] ? words_unwrap(suite->commands[side]) : NULL;
    if (!command || !harness->recognises || !harness->recognises(command))
        return false;
    bool also_runs_tests = harness == &HARNESS_PYTEST_BENCHMARK || harness == &HARNESS_CATCH2;
    return suite->spec->is_suite || !also_runs_tests || has_benchmarks(harness, suite, side);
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
            if (is_suite_of(KNOWN[i], suite, side))
                return KNOWN[i];
        }
    }
    return suite->spec->is_suite ? &HARNESS_HOOKS : &HARNESS_COMMAND;
}
