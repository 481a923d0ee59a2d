// `vitest bench`, through the plugin in vitest_plugin.cjs.
#include "base/error.h"
#include "base/text.h"
#include "harness/outside/outside.h"
#include "harness/outside/plugin.h"
#include "harness/outside/words.h"

extern const char VITEST_PLUGIN[];

enum { LARGEST_FILE_BYTES = 256 << 20 };

static const Dialect DIALECT;

static json_t *read_json(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory ?: ".", name, NULL);
    g_autofree char *text = file_read_text(path, LARGEST_FILE_BYTES, NULL);
    return text ? json_parse(text, strlen(text), NULL) : NULL;
}

static bool is_package_manager(const char *word)
{
    return word_names(word, "npm") || word_names(word, "pnpm") || word_names(word, "yarn");
}

static void add_installed_programs(Command *command)
{
    g_autofree char *start = g_canonicalize_filename(command->directory ?: ".", NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    for (char *end = start + strlen(start); end; end = strrchr(start, '/')) {
        *end = '\0';
        g_string_append_printf(path, "%s%s/node_modules/.bin", path->len ? ":" : "", start);
    }
    command_prepend_env(command, "PATH", path->str, ':');
}

// Replaces `npm run NAME` by the script's last step. The steps before it go to `before`.
static void expand_script(Command *command, char **before)
{
    char **argv = command->argv;
    size_t index = 1;
    while (argv[index] && (argv[index][0] == '-' || g_str_has_prefix(argv[index], "run")))
        index++;
    g_autoptr(json_t) package = read_json(command->directory, "package.json");
    const json_t *scripts = json_object_get(package, "scripts");
    const char *script = argv[index] ? json_text_member(scripts, argv[index]) : NULL;
    if (!script)
        return;
    g_autofree char *pre_name = g_strconcat("pre", argv[index], NULL);
    const char *last = g_strrstr(script, "&&");
    if (last || json_text_member(scripts, pre_name))
        *before = g_strdup_printf("(%s) && %.*s :", json_text_member(scripts, pre_name) ?: ":",
                                  last ? (int)(last + 2 - script) : 0, script);
    index += g_strcmp0(argv[index + 1], "--") == 0 ? 2 : 1;
    g_autofree char *rest = command_line((const char *const *)argv + index);
    g_autofree char *line = g_strjoin(" ", last ? last + 2 : script, rest, NULL);
    words_remove(command, 0, g_strv_length(argv));
    strv_extend(&command->argv, (const char *[]){"/bin/sh", "-c", line, NULL});
}

// Vitest's own command line, or NULL. A package manager takes seconds to start under the engine.
static Command *find_vitest(const Command *typed, char **before)
{
    g_autoptr(Command) expanded = command_copy(typed);
    if (is_package_manager(typed->argv[0]))
        expand_script(expanded, before);
    g_autoptr(Command) command = words_unwrap(expanded);
    if (is_package_manager(command->argv[0]) || word_names(command->argv[0], "npx"))
        words_remove(command, 0, words_find(command, "vitest"));
    add_installed_programs(command);
    size_t index = word_names(command->argv[0], "node") && command->argv[1] ? 1 : 0;
    const char *program = command->argv[index];
    bool is_vitest = word_names(program, "vitest") || word_names(program, "vitest.mjs");
    return is_vitest && words_find(command, "bench") ? g_steal_pointer(&command) : NULL;
}

static bool has_codspeed_plugin(const Command *command)
{
    g_autofree char *start = g_canonicalize_filename(command->directory ?: ".", NULL);
    for (char *end = start + strlen(start); end; end = strrchr(start, '/')) {
        *end = '\0';
        if (*start && directory_has(start, "node_modules/@codspeed/vitest-plugin"))
            return true;
    }
    return false;
}

static bool recognises(const Command *command)
{
    g_autofree char *before = NULL;
    g_autoptr(Command) vitest = find_vitest(command, &before);
    return vitest && !has_codspeed_plugin(vitest);
}

static bool find_programs(const Command *command, Listing *listing, GError **error)
{
    g_autofree char *before = NULL;
    g_autoptr(Command) vitest = find_vitest(command, &before);
    listing_add_program(listing, &DIALECT, vitest ?: command);
    if (!vitest || !before)
        return true;
    words_remove(vitest, 0, g_strv_length(vitest->argv));
    strv_extend(&vitest->argv, (const char *[]){"/bin/sh", "-c", before, NULL});
    g_auto(GStrv) output = words_build(vitest, error);
    if (!output)
        g_prefix_error(error, "the first steps of its script ");
    return output != NULL;
}

static void add_group(Program *program, Listing *listing, const json_t *group, GHashTable *ids)
{
    const json_t *benchmarks = json_object_get(group, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        double mark = json_amount_member(benchmark, "min", 0);
        const char *id = g_hash_table_lookup(ids, GSIZE_TO_POINTER((size_t)mark));
        g_autofree char *name = g_strjoin(" > ", json_text_member(group, "fullName") ?: "",
                                          json_text_member(benchmark, "name"), NULL);
        if (id)
            listing_add(listing, program, name, id);
    }
}

static void add_members(Program *program, Listing *listing, const json_t *report,
                        const json_t *files)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < json_array_size(report); i++) {
        const json_t *entry = json_array_get(report, i);
        double mark = json_amount_member(entry, "mark", 1);
        g_hash_table_insert(ids, GSIZE_TO_POINTER((size_t)mark),
                            (char *)json_text_member(entry, "id"));
    }
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *groups = json_object_get(json_array_get(files, i), "groups");
        for (size_t j = 0; j < json_array_size(groups); j++)
            add_group(program, listing, json_array_get(groups, j), ids);
    }
}

static bool list(Program *program, Listing *listing, GError **error)
{
    const char *directory = listing_directory(listing, error);
    g_autofree char *plugin =
        directory ? plugin_install(directory, "tare-vitest.cjs", VITEST_PLUGIN, error) : NULL;
    if (!plugin)
        return false;
    g_autoptr(GString) option = g_string_new(plugin);
    g_string_replace(option, "\\", "\\\\", 0);
    g_string_replace(option, "\"", "\\\"", 0);
    g_string_append_c(g_string_prepend(option, "--require \""), '"');
    command_prepend_env(program->command, "NODE_OPTIONS", option->str, ' ');
    command_setenv(program->command, "NO_COLOR", "1");
    words_drop(program->command, "--outputJson", true);
    words_drop(program->command, "--compare", true);
    words_drop(program->command, "--watch", false);
    words_drop(program->command, "--run", false);
    words_add(program->command, "--run");
    // Windows must not overlap.
    if (!words_find(program->command, "--no-file-parallelism"))
        words_add(program->command, "--no-file-parallelism");

    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "--outputJson=%s/names.json", directory);
    g_autoptr(json_t) report = plugin_list(command, program, listing, error);
    if (!report)
        return false;
    g_autoptr(json_t) results = read_json(directory, "names.json");
    const json_t *files = json_object_get(results, "files");
    if (json_array_size(report) == 0 || !files)
        return fail(error, TARE_ERROR_FAILED,
                    "it ran none, or is a version that tare does not know");
    add_members(program, listing, report, files);
    return true;
}

static bool prepare(Batch *batch, GError **error)
{
    Trial *trial = batch->trial;
    // A profile without names would only show that it needs them.
    if (trial->clock_is_virtual && trial->detail == DETAIL_PROFILE)
        trial->detail = DETAIL_NAMED_PROFILE;
    if (trial->clock_is_virtual) {
        trial->wrapper_variable = "TARE_WRAPPER";
        words_drop(trial->command, "--pool", true);
        words_add(trial->command, "--pool=forks");
    }
    return plugin_prepare(batch, error);
}

static void read_batch(Batch *batch)
{
    g_autoptr(json_t) report = plugin_read(batch);
    for (Order *order = batch->orders; order < batch->orders + batch->count; order++) {
        order->is_estimate = order->is_first;
        if (!order->window)
            continue;
        order->window->inexact_because = "its JIT compiler";
        order->window->has_collected_heap = true;
        order->window->collected_bytes =
            json_amount_member(json_object_get(report, order->member->id), "bytes", 0);
    }
}

static const Dialect DIALECT = {
    .title = "Vitest",
    .radix = 2,
    .window_size = 4,
    .runs_together = true,
    .find_programs = find_programs,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT);
}

const Harness HARNESS_VITEST = {"vitest", recognises, open_suite, DRIVEN};
