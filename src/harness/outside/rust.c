#include "harness/outside/rust.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"
#include "symbol/demangle.h"
#include "symbol/symbol_list.h"

static size_t find_subcommand(const Command *command)
{
    size_t index = 1;
    while (command->argv[index] && strchr("+-", command->argv[index][0]))
        index++;
    return index;
}

bool rust_is_cargo_bench(const Command *command)
{
    return word_names(command->argv[0], "cargo") && !words_find(command, "--no-run") &&
           g_strcmp0(command->argv[find_subcommand(command)], "bench") == 0;
}

bool rust_has_criterion(const Command *command)
{
    return words_executable_links(command, "9criterion") &&
           words_executable_mentions(command, "profile-time");
}

bool rust_has_libtest(const Command *command)
{
    return words_executable_links(command, "4test") &&
           words_executable_mentions(command, "RUST_TEST_THREADS");
}

// Cargo takes one filter among its own words, and passes it on.
static char *take_filter(Command *cargo)
{
    static const char *const VALUED_FLAGS[] = {"-p",
                                               "--package",
                                               "--exclude",
                                               "--bin",
                                               "--example",
                                               "--test",
                                               "--bench",
                                               "-F",
                                               "--features",
                                               "--target",
                                               "--target-dir",
                                               "--profile",
                                               "--manifest-path",
                                               "-j",
                                               "--jobs",
                                               "--color",
                                               "--config",
                                               "-Z",
                                               NULL};
    for (size_t i = find_subcommand(cargo) + 1; cargo->argv[i]; i++) {
        if (cargo->argv[i][0] != '-' && !g_strv_contains(VALUED_FLAGS, cargo->argv[i - 1])) {
            char *filter = g_strdup(cargo->argv[i]);
            words_remove(cargo, i, 1);
            return filter;
        }
    }
    return NULL;
}

// Leaves the command that only builds, and returns what the executables would have been given.
static GStrv split_cargo(Command *cargo)
{
    size_t length = g_strv_length(cargo->argv), dashes = words_find(cargo, "--");
    GStrv passed = g_strdupv(cargo->argv + (dashes ? dashes + 1 : length));
    if (dashes)
        words_remove(cargo, dashes, length - dashes);
    words_drop(cargo, "--message-format", true);
    g_autofree char *filter = take_filter(cargo);
    strv_extend(&passed, (const char *[]){filter, NULL});
    words_add(cargo, "--no-run");
    words_add(cargo, "--message-format=json-render-diagnostics");
    return passed;
}

// The reports of the executables that run benchmarks. Others are built only for them to start.
static json_t *build(const Command *cargo, GError **error)
{
    g_auto(GStrv) lines = words_build(cargo, error);
    if (!lines) {
        g_prefix_error(error, "cargo ");
        return NULL;
    }
    json_t *artifacts = json_array();
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) report = json_parse(*line, strlen(*line), NULL);
        if (json_text_member(report, "executable") &&
            json_is_true(json_object_get(json_object_get(report, "profile"), "test")))
            json_array_append(artifacts, report);
    }
    return artifacts;
}

static bool any_is_stripped(const json_t *artifacts)
{
    for (size_t i = 0; i < json_array_size(artifacts); i++) {
        const char *path = json_text_member(json_array_get(artifacts, i), "executable");
        g_autoptr(SymbolList) symbols = symbol_list_open(path);
        if (symbols && symbol_list_all(symbols)->len == 0)
            return true;
    }
    return false;
}

static int compare_artifacts(const void *left, const void *right)
{
    const json_t *targets[] = {json_object_get(*(json_t *const *)left, "target"),
                               json_object_get(*(json_t *const *)right, "target")};
    return g_strcmp0(json_text_member(targets[0], "src_path"),
                     json_text_member(targets[1], "src_path"));
}

static bool list_unknown(Program *program, Listing *listing, G_GNUC_UNUSED GError **error)
{
    listing_add(listing, program, program->label, program->label)->failure =
        g_strdup("this target uses neither Criterion nor libtest; leave it out by naming the "
                 "others, as in `cargo bench --bench NAME`");
    return true;
}

static const Dialect DIALECT_UNKNOWN = {.title = "Cargo", .list = list_unknown};

static Program *add_program(Listing *listing, const Command *command)
{
    const Dialect *dialect = rust_has_criterion(command) ? &DIALECT_CRITERION
                             : rust_has_libtest(command) ? &DIALECT_LIBTEST
                                                         : NULL;
    Program *program = dialect ? listing_add_program(listing, dialect, command) : NULL;
    if (program && !words_find(program->command, "--bench"))
        words_add(program->command, "--bench");
    return program;
}

static void add_artifact(Listing *listing, const Command *cargo, const json_t *artifact,
                         GStrv passed)
{
    const char *path = json_text_member(artifact, "executable");
    const char *manifest = json_text_member(artifact, "manifest_path");
    const char *target = json_text_member(json_object_get(artifact, "target"), "name") ?: path;
    g_autoptr(Command) command = command_copy(cargo);
    words_remove(command, 0, g_strv_length(command->argv));
    words_add(command, "%s", path);
    strv_extend(&command->argv, (const char *const *)passed);
    if (manifest) {
        g_free(command->directory);
        command->directory = g_path_get_dirname(manifest);
        command_setenv(command, "CARGO_MANIFEST_DIR", command->directory);
    }
    Program *program = add_program(listing, command);
    if (!program)
        program = listing_add_program(listing, &DIALECT_UNKNOWN, command);
    program->label = g_strdup(target);
}

bool rust_find_programs(const Command *command, Listing *listing, GError **error)
{
    if (!rust_is_cargo_bench(command))
        return add_program(listing, command) ||
               fail(error, TARE_ERROR_FAILED,
                    "expected `cargo bench`, or an executable with Criterion or libtest in it that "
                    "is not stripped");
    g_autoptr(Command) cargo = command_copy(command);
    g_auto(GStrv) passed = split_cargo(cargo);
    g_autoptr(json_t) artifacts = build(cargo, error);
    if (artifacts && any_is_stripped(artifacts)) {
        command_setenv(cargo, "CARGO_PROFILE_BENCH_STRIP", "false");
        json_decref(artifacts);
        artifacts = build(cargo, error);
    }
    // They are reported as they are finished, in no fixed order.
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(artifacts); i++)
        g_ptr_array_add(sorted, json_array_get(artifacts, i));
    g_ptr_array_sort(sorted, compare_artifacts);
    for (size_t i = 0; i < sorted->len; i++)
        add_artifact(listing, command, sorted->pdata[i], passed);
    return artifacts != NULL;
}

static bool has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts != NULL;
}

static bool is_clock(const char *function)
{
    return g_regex_match_simple("^<?std::(sys::.*)?time::|^<criterion::measurement::WallTime as ",
                                function, 0, 0);
}

bool rust_find_timers(Program *program, const char *const *hints,
                      CodeRole (*role_of)(const char *function, const Program *program),
                      GError **error)
{
    static const char *const CLOCK_HINTS[] = {"4time", "WallTime", NULL};
    g_autoptr(SymbolList) list = symbol_list_open(program->path);
    const GArray *symbols = list ? symbol_list_all(list) : NULL;
    if (!symbols || symbols->len == 0)
        return fail(error, TARE_ERROR_FAILED, "%s has no symbols; do not strip it", program->path);
    GArray *ranges = g_array_new(false, false, sizeof(CodeRange));
    program->data = ranges;
    program->free_data = (GDestroyNotify)g_array_unref;
    for (size_t i = 0; i < symbols->len && ranges->len < STOPWATCH_MOST_RANGES; i++) {
        const NamedSymbol *symbol = &g_array_index(symbols, NamedSymbol, i);
        if (!symbol->is_function ||
            (!has_any(symbol->name, hints) && !has_any(symbol->name, CLOCK_HINTS)))
            continue;
        g_autofree char *function = demangle(symbol->name);
        CodeRange range = {symbol->elf_address, symbol->elf_address + symbol->size,
                           is_clock(function) ? ROLE_CLOCK : role_of(function, program)};
        if (range.role != ROLE_NONE)
            g_array_append_val(ranges, range);
    }
    return true;
}

GStrv rust_list(Program *program, GError **error)
{
    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "--list");
    g_auto(GStrv) lines = words_run(command, error);
    if (!lines)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **line = lines; *line; line++) {
        char *kind = g_strrstr(*line, ": ");
        if (kind && (g_str_equal(kind, ": benchmark") || g_str_equal(kind, ": bench"))) {
            *kind = '\0';
            g_strv_builder_add(names, *line);
        }
    }
    return g_strv_builder_end(names);
}

bool rust_attach_stopwatch(Batch *batch, StopwatchRule rule, GError **error)
{
    StopwatchPlan *plan = stopwatch_attach(batch, rule, error);
    if (!plan)
        return false;
    const GArray *ranges = batch->program->data;
    plan->range_count = ranges->len;
    for (size_t i = 0; i < ranges->len; i++)
        plan->ranges[i] = g_array_index(ranges, CodeRange, i);
    stopwatch_restrict(plan, batch->program->path);

    Command *command = batch->trial->command;
    size_t kept = words_find_executable_index(command) + 1;
    words_remove(command, kept, g_strv_length(command->argv) - kept);
    words_add(command, "--bench");
    return true;
}
