#include "measure/suite/launch.h"

#include "measure/node_inlining.h"
#include "measure/suite/node_flags.h"
#include "measure/suite/suite.h"

#include <inttypes.h>
#include <sys/utsname.h>

// pytest-codspeed's own 4 s a benchmark leave no time for a second process. The user's flags and
// markers come later, and so win.
static const char PYTEST_BRIEF_TIMING[] = "--codspeed-warmup-time=0.05 --codspeed-max-time=0.15";

static void result_clear(void *result)
{
    g_free(((Result *)result)->name);
}

static void set_default(Command *command, const char *name, const char *value)
{
    if (!g_environ_getenv(command->environment, name))
        command_setenv(command, name, value);
}

static void address_harness(Command *command, const Request *request)
{
    const char *action = request->mode == MODE_MEMORY          ? ACTION_MEMORY
                         : request->mode != MODE_TIME          ? ACTION_COUNT
                         : request->purpose == PURPOSE_PROFILE ? ACTION_SAMPLE
                                                               : ACTION_TIME;
    g_autofree char *iterations = g_strdup_printf("%" PRIu64, request->iterations);
    command_setenv(command, VARIABLE_BENCHMARK, request->benchmark);
    command_setenv(command, VARIABLE_ACTION, action);
    command_setenv(command, VARIABLE_ITERATIONS, iterations);
}

static bool runs_pytest(const Command *command, const SuiteSide *known)
{
    for (char **word = command->argv; *word; word++) {
        g_autofree char *name = g_path_get_basename(*word);
        if (g_str_equal(name, "pytest") || g_str_equal(name, "py.test"))
            return true;
    }
    return suite_side_is_pytest(known);
}

static GStrv *node_flags_for(SuiteSide *known, const Request *request)
{
    return request->mode == MODE_TIME ? &known->node_timing_flags : &known->node_counting_flags;
}

static bool address_clients(Launch *launch, SuiteSide *known, GError **error)
{
    Command *command = launch->command;
    const Request *request = &launch->request;
    struct utsname system = {0};
    uname(&system);
    command_setenv(command, VARIABLE_RUNNER, "runner");
    command_setenv(command, VARIABLE_PROFILE_FOLDER, launch->directory);
    command_setenv(command, "CODSPEED_RUNNER_MODE",
                   request->mode == MODE_TIME     ? "walltime"
                   : request->mode == MODE_MEMORY ? "memory"
                                                  : "instrumentation");
    set_default(command, "ARCH", system.machine);
    set_default(command, "PYTHONHASHSEED", "0");
    // Python's own allocator does its work in bursts, and hides it from the recorder.
    if (request->mode != MODE_TIME)
        set_default(command, "PYTHONMALLOC", "malloc");
    else if (runs_pytest(command, known))
        command_prepend_env(command, "PYTEST_ADDOPTS", PYTEST_BRIEF_TIMING, ' ');

    launch->leftovers = jit_files_expect(command);

    bool is_profiled = request->purpose == PURPOSE_PROFILE;
    if (is_profiled && request->mode == MODE_TIME &&
        !node_inlining_turn_off(command, launch->directory, error))
        return false;
    GStrv flags = *node_flags_for(known, request);
    if (flags)
        return node_flags_apply(command, (const char *const *)flags, is_profiled, launch->directory,
                                error);
    node_flags_ask(command, launch->directory);
    return true;
}

Launch *launch_new(Job *job, size_t side, const Request *request, GError **error)
{
    g_autoptr(Launch) launch = g_new0(Launch, 1);
    launch->request = *request;
    launch->command = command_copy(job->sides[side].command);
    launch->report = harness_report_new();
    launch->results = g_array_new(false, false, sizeof(Result));
    g_array_set_clear_func(launch->results, result_clear);
    launch->directory = scratch_directory_new(error);
    if (!launch->directory)
        return NULL;

    command_setenv(launch->command, VARIABLE_DIRECTORY, launch->directory);
    launch->addresses_clients = !request->benchmark && suite_side_runs(job, side, NULL);
    if (request->benchmark)
        address_harness(launch->command, request);
    else if (launch->addresses_clients &&
             !address_clients(launch, &suite_of(job)->sides[side], error))
        return NULL;
    return g_steal_pointer(&launch);
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    g_array_unref(launch->results);
    harness_report_free(launch->report);
    conversation_free(launch->conversation);
    recording_free(launch->recording);
    counts_free(launch->counts);
    g_clear_error(&launch->failure);
    g_free(launch->last_output);
    jit_files_free(launch->leftovers);
    command_free(launch->command);
    scratch_directory_free(launch->directory);
    g_free(launch);
}

void launches_clear(Launches *launches)
{
    for (size_t side = 0; side < MAX_SIDES; side++)
        g_clear_pointer(&launches->sides[side], launch_free);
}

bool launch_asked_for_flags(const Launch *launch, Job *job, size_t side)
{
    if (!launch->addresses_clients)
        return false;
    GStrv *flags = node_flags_for(&suite_of(job)->sides[side], &launch->request);
    return !*flags && (*flags = node_flags_answer(launch->directory));
}
