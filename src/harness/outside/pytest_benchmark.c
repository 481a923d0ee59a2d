// pytest-benchmark, through the plugin in pytest_plugin.py.
#include "base/text.h"
#include "harness/outside/outside.h"
#include "harness/outside/plugin.h"
#include "harness/outside/words.h"
#include "model/profile_edit.h"

extern const char PYTEST_PLUGIN[];

static bool is_pytest(const Command *command)
{
    size_t module = words_find(command, "-m");
    if (module && g_strcmp0(command->argv[module + 1], "pytest") == 0)
        return true;
    // Also behind `uv run` and its like.
    size_t index = g_strcmp0(command->argv[1], "run") == 0 && command->argv[2] ? 2 : 0;
    const char *program = command->argv[index];
    return word_names(program, "pytest") || word_names(program, "pytest-3") ||
           word_names(program, "py.test");
}

static bool recognises(const Command *command)
{
    return is_pytest(command) && !words_find(command, "--codspeed");
}

static bool list(Program *program, Listing *listing, GError **error)
{
    const char *directory = listing_directory(listing, error);
    g_autofree char *plugin =
        directory ? plugin_install(directory, "tare_pytest.py", PYTEST_PLUGIN, error) : NULL;
    if (!plugin)
        return false;
    command_prepend_env(program->command, "PYTHONPATH", directory, ':');
    strv_extend(&program->command->argv, (const char *[]){"-p", "tare_pytest", "-q", NULL});
    words_drop(program->command, "--benchmark-json", true);

    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "--collect-only");
    g_autoptr(json_t) report = plugin_list(command, program, listing, error);
    for (size_t i = 0; i < json_array_size(report); i++) {
        const char *id = json_text_member(json_array_get(report, i), "id");
        listing_add(listing, program, id, id);
    }
    bool names_functions =
        json_is_true(json_object_get(json_array_get(report, 0), "names_functions"));
    program->data = g_memdup2(&names_functions, sizeof names_functions);
    program->free_data = g_free;
    return report != NULL;
}

static bool prepare(Batch *batch, GError **error)
{
    static const char *const INTERPRETERS[] = {"libpython*", "python", "python?", "python3.*",
                                               NULL};
    Trial *trial = batch->trial;
    // Its own allocator would hide every small object.
    if (trial->marking == MARK_BY_RECORDER)
        command_setenv(trial->command, "PYTHONMALLOC", "malloc");
    if (trial->detail != DETAIL_TOTALS && trial->marking != MARK_BY_RECORDER &&
        *(const bool *)batch->program->data) {
        strv_extend(&trial->skip_objects, INTERPRETERS);
        trial->detail = DETAIL_NAMED_PROFILE;
    }
    return plugin_prepare(batch, error);
}

// It is given as [name, file, line].
static FunctionId intern_function(Profile *profile, const json_t *holder)
{
    const json_t *parts = json_object_get(holder, "function");
    Function function = {.name = json_string_value(json_array_get(parts, 0)) ?: "?",
                         .file = json_string_value(json_array_get(parts, 1)),
                         .line = json_integer_value(json_array_get(parts, 2))};
    return profile_intern_function(profile, function);
}

// Python's profiler slows what it watches, so its figures are only shares of the count.
static Profile *read_profile(const json_t *entries, const Trial *trial, const Order *order)
{
    g_autoptr(Profile) profile = profile_new();
    size_t column = profile_add_column(profile, METRIC_INSTRUCTIONS, "count");
    double total_ns = 0;
    for (size_t i = 0; i < json_array_size(entries); i++)
        total_ns += json_amount_member(json_array_get(entries, i), "own_ns", 0);
    double scale = order->member->last_count * order->window->iterations / total_ns;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i), *calls = json_object_get(entry, "calls");
        FrameId frame = profile_intern_frame(profile, (Frame){intern_function(profile, entry)});
        StackId site = profile_intern_stack(profile, STACK_EMPTY, frame);
        profile_add_cost(profile, site, column,
                         cost_round(json_amount_member(entry, "own_ns", 0) * scale));
        for (size_t j = 0; j < json_array_size(calls); j++) {
            const json_t *call = json_array_get(calls, j);
            Edge edge = {site, intern_function(profile, call),
                         .calls = cost_round(json_amount_member(call, "count", 0))};
            profile_add_edge_cost(profile, profile_add_edge(profile, edge), column,
                                  cost_round(json_amount_member(call, "ns", 0) * scale));
        }
    }
    g_autoptr(Profile) relative = profile_relative_to(profile, trial->root);
    return profile_scaled(relative, 1 / order->window->iterations);
}

static void read_batch(Batch *batch)
{
    const Trial *trial = batch->trial;
    g_autoptr(json_t) report = plugin_read(batch);
    for (Order *order = batch->orders; order < batch->orders + batch->count; order++) {
        const json_t *entries =
            json_object_get(json_object_get(report, order->member->id), "profile");
        Window *window = order->window;
        if (!window || window->failure || !trial->clock_is_virtual)
            continue;
        if (trial->detail == DETAIL_TOTALS) {
            order->member->last_count = window->timing.wall_ns;
        } else if (json_array_size(entries) > 0) {
            window->profile = read_profile(entries, trial, order);
            window_note(window,
                        "Before Python 3.12, functions' costs are cProfile's shares of the count.");
        }
    }
}

static const Dialect DIALECT = {
    .title = "pytest-benchmark",
    .radix = 2,
    .window_size = 4,
    .runs_together = true,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT);
}

const Harness HARNESS_PYTEST_BENCHMARK = {"pytest-benchmark", recognises, open_suite, DRIVEN};
