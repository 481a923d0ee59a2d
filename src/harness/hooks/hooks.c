#include "harness/hooks/hooks.h"

#include "base/text.h"

#include <string.h>

enum { LARGEST_SKIP_LIST_BYTES = 1 << 20 };

// Linked statically, a program holds libtare's text; dynamically, the names that it imports.
static bool is_libtare_program(const Command *command)
{
    static const char *const SIGNS[] = {VARIABLE_BENCHMARK, "tare_next_batch"};
    g_autofree char *path = command ? command_find_program(command, NULL) : NULL;
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(SIGNS); i++) {
        if (memmem(g_mapped_file_get_contents(file), size, SIGNS[i], strlen(SIGNS[i])))
            return true;
    }
    return false;
}

static void open_suite(Suite *suite)
{
    Hooks *hooks = suite->state = g_new0(Hooks, 1);
    hooks->skipped_objects = g_new0(char *, 1);
    hooks->of_sampling = diagnostics_new();
    hooks->slowest_ns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t side = 0; side < suite->side_count; side++)
        suite->catalogues[side].has_unlisted = !is_libtare_program(suite->commands[side]);
}

static void close_suite(Suite *suite)
{
    Hooks *hooks = suite->state;
    // Vitest always kills its workers, which cuts their dumps short; their maps have every name.
    for (size_t i = 0; i < diagnostics_count(hooks->of_sampling); i++) {
        const Diagnostic *diagnostic = diagnostics_get(hooks->of_sampling, i);
        if (!g_str_equal(diagnostic->code, "damaged-jitdump"))
            diagnostics_add(suite->diagnostics, diagnostic);
    }
    for (Clients *side = hooks->sides; side < hooks->sides + suite->side_count; side++) {
        g_free(side->integration);
        g_strfreev(side->node_timing_flags);
        g_strfreev(side->node_counting_flags);
    }
    g_strfreev(hooks->skipped_objects);
    diagnostics_free(hooks->of_sampling);
    g_hash_table_unref(hooks->slowest_ns);
    g_free(hooks);
}

static void exchange_free(void *data)
{
    Exchange *exchange = data;
    harness_report_free(exchange->report);
    conversation_free(exchange->conversation);
    jit_files_free(exchange->leftovers);
    g_byte_array_unref(exchange->replies);
    g_free(exchange);
}

static bool prepare(Suite *suite, Trial *trial, GError **error)
{
    Hooks *hooks = suite->state;
    if (!trial_directory(trial, error))
        return false;
    Exchange exchange = {trial, !trial->benchmarks && suite->catalogues[trial->side].has_unlisted,
                         .report = harness_report_new(), .replies = g_byte_array_new()};
    trial->harness_data = g_memdup2(&exchange, sizeof exchange);
    trial->free_harness_data = exchange_free;
    trial->has_windows = true;
    strv_extend(&trial->skip_objects, (const char **)hooks->skipped_objects);
    command_setenv(trial->command, VARIABLE_DIRECTORY, trial->directory);
    if (trial->benchmarks)
        libtare_prepare(hooks, trial);
    return !exchange.addresses_clients || clients_prepare(hooks, trial, error);
}

static void read_report(Trial *trial, HarnessReport *report)
{
    g_autofree char *path = g_build_filename(trial->directory, PROTOCOL_REPORT, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = file_read(path, HARNESS_REPORT_LARGEST_BYTES, &cause);
    if (!bytes || !harness_report_parse(report, g_bytes_get_data(bytes, NULL),
                                        g_bytes_get_size(bytes), &cause))
        trial_fail(trial, "%s", cause->message);
}

static void learn_skipped_objects(Hooks *hooks, Trial *trial)
{
    g_autofree char *path = g_build_filename(trial->directory, PROTOCOL_SKIPPED_OBJECTS, NULL);
    g_autofree char *text = file_read_text(path, LARGEST_SKIP_LIST_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        if (g_strv_contains((const char **)hooks->skipped_objects, *line))
            continue;
        strv_extend(&hooks->skipped_objects, (const char *[]){*line, NULL});
        strv_extend(&trial->skip_objects, (const char *[]){*line, NULL});
    }
}

static void read_trial(Suite *suite, Trial *trial)
{
    Hooks *hooks = suite->state;
    Exchange *exchange = trial->harness_data;
    if (exchange->addresses_clients && clients_learn(hooks, trial)) {
        trial->is_void = true;
        return;
    }
    read_report(trial, exchange->report);
    if (trial->benchmarks) {
        libtare_read(hooks, trial);
        return;
    }
    Catalogue *catalogue = &suite->catalogues[trial->side];
    const GPtrArray *declared = exchange->report->declared;
    for (size_t i = 0, known = catalogue->names->len; known == 0 && i < declared->len; i++)
        catalogue_add(catalogue, declared->pdata[i]);
    learn_skipped_objects(hooks, trial);
    clients_read(suite, trial);
}

const Harness HARNESS_HOOKS = {"hooks",
                               .open = open_suite,
                               .close = close_suite,
                               .prepare = prepare,
                               .read = read_trial,
                               .tidy_profiles = clients_tidy_profiles};
