#include "workspace/stage.h"

#include "base/error.h"
#include "base/files.h"
#include "config/shell.h"
#include "config/words.h"
#include "workspace/environment.h"
#include "workspace/relocation.h"
#include "workspace/service.h"

#include <string.h>

// Teardown must not hold up Ctrl-C for long, nor a service that never answers the whole run.
enum { LONGEST_CLEAN_UP_MS = 60 * 1000, LONGEST_START_MS = 60 * 1000 };

static Command *stage_command(const Stage *stage, GStrv environment)
{
    const Spec *spec = stage->spec;
    const Side *side = stage->side;
    Command *command = g_new0(Command, 1);
    g_autofree char *directory = relocate(side, spec->directory ?: ".", KEEP_NONE);
    command->directory = g_canonicalize_filename(directory, side->directory);
    command->timeout_ms = spec->timeout_ms;
    command->environment = environment;
    command_setenv(command, "TMPDIR", "");
    for (char **variable = spec->env; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        g_autofree char *value = words_fill(parts[1], stage->values, false);
        command_setenv(command, parts[0], value);
    }
    command->environment = environment_add(command->environment, side->environment);
    command->environment = relocate_environment(side, command->environment, KEEP_MISSING);
    if (!*g_environ_getenv(command->environment, "TMPDIR"))
        command_setenv(command, "TMPDIR", side->temporary);
    if (stage->side->python_path) {
        const char *own = g_environ_getenv(command->environment, "PYTHONPATH");
        g_autofree char *joined =
            g_strconcat(own ?: "", own && *own ? ":" : "", stage->side->python_path, NULL);
        command_setenv(command, "PYTHONPATH", joined);
    }
    return command;
}

static Command *script_command(const Stage *stage, const char *script, Keep keep)
{
    g_autofree char *filled = words_fill(script, stage->values, false);
    g_autofree char *line = relocate(stage->side, filled, keep);
    Command *command =
        stage_command(stage, relocate_environment(stage->side, environment_inherited(), KEEP_NONE));
    command->argv = shell_words(line, SHELL_STEP);
    return command;
}

static Command *measured_command(const Stage *stage, const char *const *argv)
{
    Command *command = stage_command(stage, environment_fixed());
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *word = argv; *word; word++) {
        g_autofree char *filled = words_fill(*word, stage->values, false);
        g_autofree char *relocated = relocate(stage->side, filled, KEEP_MISSING);
        g_strv_builder_add(words, relocated);
    }
    command->argv = g_strv_builder_end(words);
    command->stdin_path = relocate(stage->side, stage->spec->stdin_path, KEEP_MISSING);
    return command;
}

static bool run_script(const Stage *stage, const char *key, const char *script, bool cleans_up,
                       GError **error)
{
    if (!script)
        return true;
    g_autoptr(Command) command = script_command(stage, script, KEEP_NONE);
    if (cleans_up)
        command->timeout_ms = LONGEST_CLEAN_UP_MS;
    else
        command->timeout_ms = MAX(command->timeout_ms, LONGEST_START_MS);
    ProcessOptions options = {
        .may_leave_children = true, .ends_with_tare = true, .uninterruptible = cleans_up};
    if (command_run(command, &options, error))
        return true;
    if (error && error_is_users(*error))
        g_prefix_error(error, "its %s ", key);
    side_check_disk(stage->side, error ? *error : NULL);
    return false;
}

// A watched service is too slow to measure, so this start serves only to learn what it loads.
static bool watch_service(Stage *stage, const Command *ready, GError **error)
{
    stage->is_service_watched = true;
    file_log_free(stage->service_files);
    ProcessOptions options = {.file_log = stage->service_files = file_log_new(FILE_READ)};
    g_autoptr(GError) cause = NULL;
    Process *service = service_start(stage->service_command, &options, ready, &cause);
    if (service)
        service_stop(service, NULL, NULL);
    if (service || file_log_hindered(stage->service_files))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool stage_start_service(Stage *stage, const Command *command, const ProcessOptions *options,
                         GError **error)
{
    if (!stage->service_command)
        return true;
    g_autoptr(Command) ready = script_command(stage, stage->spec->service_ready, KEEP_MISSING);
    ready->timeout_ms = MIN(ready->timeout_ms, LONGEST_START_MS);
    if (stage->side->work_tree && !stage->is_service_watched && !watch_service(stage, ready, error))
        return false;
    stage->service = service_start(command ?: stage->service_command, options, ready, error);
    return stage->service != NULL;
}

bool stage_stop_service(Stage *stage, Outcome *outcome, GError **error)
{
    return !stage->service || service_stop(g_steal_pointer(&stage->service), outcome, error);
}

bool stage_run_plainly(Stage *stage)
{
    stage_stop_service(stage, NULL, NULL);
    bool passed =
        stage_start_service(stage, NULL, NULL, NULL) && command_run(stage->command, NULL, NULL);
    return stage_stop_service(stage, NULL, NULL) && passed;
}

static bool wants_port(const Spec *spec)
{
    g_autofree char *words = g_strjoinv(" ", spec->argv);
    g_autofree char *variables = g_strjoinv(" ", spec->env);
    return spec->service_run || strstr(words, "{port}") || strstr(variables, "{port}");
}

static bool check_command(const Stage *stage, GError **error)
{
    const Command *command = stage->command;
    if (!g_file_test(command->directory, G_FILE_TEST_IS_DIR))
        return fail(error, TARE_ERROR_FAILED, "its directory %s does not exist",
                    stage->spec->directory ?: ".");
    g_autofree char *program = command_find_program(command, error);

    return program != NULL;
}

static bool set_up(Stage *stage, GError **error)
{
    stage->set_up.from_ns = file_clock_next_ns();
    bool done = run_script(stage, "setup", stage->spec->setup, false, error);
    stage->set_up.until_ns = file_clock_next_ns();
    return done;
}

static bool choose_port(Stage *stage, const Stage *others, size_t other_count, GError **error)
{
    g_autofree int *taken = g_new(int, other_count + 1);
    for (size_t i = 0; i < other_count; i++)
        taken[i] = others[i].port;
    stage->port = service_free_port(taken, other_count, error);
    g_hash_table_insert(stage->values, "port", g_strdup_printf("%d", stage->port));
    return stage->port != 0;
}

bool stage_enter(Stage *stage, const Spec *spec, const Side *side, const char *const *argv,
                 const Stage *others, size_t other_count, GError **error)
{
    side = side_for(side, spec);
    *stage = (Stage){spec, side, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    if (wants_port(spec) && !choose_port(stage, others, other_count, error))
        return false;
    bool ready = !side->build_failure;
    if (!ready)
        g_propagate_error(error, g_error_copy(side->build_failure));
    stage->needs_teardown = ready;
    ready = ready && (!spec->setup || set_up(stage, error));
    // Which paths lead into the tree depends on what the set-up has made there.
    stage->command = measured_command(stage, argv ?: (const char **)spec->argv);
    if (spec->service_run) {
        stage->service_command = script_command(stage, spec->service_run, KEEP_MISSING);
        stage->service_command->timeout_ms = 0;
    }
    return ready && check_command(stage, error);
}

bool stage_leave(Stage *stage, GError **error)
{
    bool sound = stage_stop_service(stage, NULL, error);
    if (stage->needs_teardown &&
        !run_script(stage, "teardown", stage->spec->teardown, true, sound ? error : NULL))
        sound = false;
    if (stage->repeated)
        stage_leave(stage->repeated, NULL);
    g_free(stage->repeated);
    side_free(stage->repeated_side);
    if (stage->own_home)
        tree_remove(stage->own_home, NULL);
    g_free(stage->own_home);
    command_free(stage->command);
    file_log_free(stage->service_files);
    file_log_free(stage->files);
    g_clear_pointer(&stage->left_before, g_hash_table_unref);
    command_free(stage->service_command);
    g_clear_pointer(&stage->values, g_hash_table_unref);
    *stage = (Stage){0};
    return sound;
}

OutputDigest *stage_output_digest(const Stage *stage)
{
    g_autofree char *port = stage->port ? g_strdup_printf(":%d", stage->port) : NULL;
    return output_digest_new(
        (const char *[]){stage->side->root, stage->side->temporary, port, NULL});
}
