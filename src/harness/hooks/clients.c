// How CodSpeed's clients are started, and what is hidden in their profiles.
#include "base/text.h"
#include "harness/hooks/hooks.h"
#include "harness/hooks/node_flags.h"
#include "harness/outside/printed.h"
#include "model/profile_edit.h"

#include <sys/utsname.h>

// They run a benchmark under a function with this name.
#define ROOT_FRAME "__codspeed_root_frame__"

// pytest-codspeed's own 4 s a benchmark leave no time for a second process. The user's flags and
// markers come later, and so win.
static const char PYTEST_BRIEF_TIMING[] = "--codspeed-warmup-time=0.05 --codspeed-max-time=0.15";

static const char *const INTERPRETERS[] = {"node",   "nodejs",  "libnode.so*", "libpython*",
                                           "python", "python?", "python3.*",   NULL};

bool clients_are(const Clients *clients, const char *integration)
{
    return g_strcmp0(clients->integration, integration) == 0;
}

static bool has_interpreter(const Clients *clients)
{
    return clients_are(clients, "codspeed-node") || clients_are(clients, "pytest-codspeed");
}

static void set_default(Command *command, const char *name, const char *value)
{
    if (!g_environ_getenv(command->environment, name))
        command_setenv(command, name, value);
}

static bool runs_pytest(const Command *command, const Clients *clients)
{
    for (char **word = command->argv; *word; word++) {
        g_autofree char *name = g_path_get_basename(*word);
        if (g_str_equal(name, "pytest") || g_str_equal(name, "py.test"))
            return true;
    }
    return clients_are(clients, "pytest-codspeed");
}

static GStrv *node_flags_for(Hooks *hooks, const Trial *trial)
{
    Clients *clients = &hooks->sides[trial->side];
    return is_timed(trial) ? &clients->node_timing_flags : &clients->node_counting_flags;
}

static void set_variables(const Clients *clients, const Trial *trial)
{
    Command *command = trial->command;
    struct utsname system = {0};
    uname(&system);
    command_setenv(command, VARIABLE_RUNNER, "runner");
    command_setenv(command, VARIABLE_PROFILE_FOLDER, trial->directory);
    // They can be heard naming their benchmarks only by running each once, as for memory.
    command_setenv(command, "CODSPEED_RUNNER_MODE",
                   is_timed(trial)                      ? "walltime"
                   : trial->marking == MARK_BY_REQUESTS ? "instrumentation"
                                                        : "memory");
    set_default(command, "ARCH", system.machine);
    set_default(command, "PYTHONHASHSEED", "0");
    // Python's own allocator does its work in bursts, and hides it from the recorder.
    if (!is_timed(trial))
        set_default(command, "PYTHONMALLOC", "malloc");
    else if (runs_pytest(command, clients))
        command_prepend_env(command, "PYTEST_ADDOPTS", PYTEST_BRIEF_TIMING, ' ');
}

bool clients_prepare(Hooks *hooks, Trial *trial, GError **error)
{
    const Clients *clients = &hooks->sides[trial->side];
    bool is_profiled = trial->detail != DETAIL_TOTALS;
    set_variables(clients, trial);
    if (clients->may_print)
        printed_prepare(trial);
    ((Exchange *)trial->harness_data)->leftovers = jit_files_expect(trial->command);
    trial->counts_from_start = hooks->counts_from_start;
    if (trial->marking != MARK_BY_REQUESTS) {
        trial->attendant = &FIFO_ATTENDANT;
        trial->no_duets_because = "its harness gives only wall time";
    }
    // An interpreter can only be skipped exactly while counting, which is before it is known
    // whether this one names the functions that it runs. Python does from 3.12 on.
    if (is_profiled && trial->marking == MARK_BY_REQUESTS && has_interpreter(clients) &&
        !hooks->keeps_interpreter)
        strv_extend(&trial->skip_objects, INTERPRETERS);
    if (trial->marking == MARK_BY_SPANS && clients_are(clients, "codspeed-node"))
        trial->diagnostics = hooks->of_sampling;

    GStrv flags = *node_flags_for(hooks, trial);
    if (flags)
        return node_flags_apply(trial->command, (const char *const *)flags, is_profiled,
                                trial->directory, error);
    node_flags_ask(trial->command, trial->directory);
    return true;
}

// As a program does that expects to be counted from its start.
static bool dumped_only_empty_regions(const Trial *trial)
{
    for (size_t i = 0; i < trial->dumps->len; i++) {
        const Dump *dump = &g_array_index(trial->dumps, Dump, i);
        if (!dump->is_empty || g_str_has_prefix(dump->name, METADATA_PREFIX))
            return false;
    }
    return trial->dumps->len > 0;
}

bool clients_learn(Hooks *hooks, Trial *trial)
{
    GStrv *flags = node_flags_for(hooks, trial);
    if (!*flags && (*flags = node_flags_answer(trial->directory)))
        return true;
    if (trial->counts_from_start || !dumped_only_empty_regions(trial))
        return false;
    return hooks->counts_from_start = true;
}

static bool has_root_frame(const Profile *profile)
{
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        if (strstr(profile_function(profile, id)->name, ROOT_FRAME))
            return true;
    }
    return false;
}

bool clients_tidy_profiles(Suite *suite, Marking marking, Profile **profiles, size_t count)
{
    Hooks *hooks = suite->state;
    bool is_interpreted = has_interpreter(&hooks->sides[suite->side_count - 1]);
    bool is_named = false;
    for (size_t i = 0; i < count; i++)
        is_named |= has_root_frame(profiles[i]);
    if (marking == MARK_BY_REQUESTS) {
        bool skipped_in_vain = is_interpreted && !is_named && !hooks->keeps_interpreter;
        hooks->keeps_interpreter |= skipped_in_vain;
        return skipped_in_vain;
    }
    for (size_t i = 0; is_interpreted && is_named && i < count; i++) {
        g_autoptr(Profile) whole = profiles[i];
        profiles[i] = profile_skip_objects(whole, INTERPRETERS);
    }
    if (marking == MARK_BY_SPANS)
        profiles_keep_under(profiles, count, "*" ROOT_FRAME "*");
    return false;
}
