#include "measure/stage.h"

#include "base/error.h"
#include "base/files.h"
#include "config/words.h"
#include "measure/environment.h"
#include "measure/service.h"

#include <string.h>

// Teardown must not hold up Ctrl-C for long, nor a service that never answers the whole run.
enum { LONGEST_CLEAN_UP_MS = 60 * 1000, LONGEST_START_MS = 60 * 1000 };

static Command *stage_command(const Stage *stage, GStrv environment)
{
    const Spec *spec = stage->spec;
    Command *command = g_new0(Command, 1);
    command->directory = g_canonicalize_filename(spec->directory ?: ".", stage->site->directory);
    command->timeout_ms = spec->timeout_ms;
    command->environment = environment;
    for (char **variable = spec->env; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        g_autofree char *value = words_fill(parts[1], stage->values, false);
        command_setenv(command, parts[0], value);
    }
    command->environment =
        environment_relocate(command->environment, stage->site->work_tree, stage->site->root);
    if (stage->site->python_path) {
        const char *own = g_environ_getenv(command->environment, "PYTHONPATH");
        g_autofree char *joined =
            g_strconcat(own ?: "", own && *own ? ":" : "", stage->site->python_path, NULL);
        command_setenv(command, "PYTHONPATH", joined);
    }
    return command;
}

static Command *script_command(const Stage *stage, const char *script)
{
    g_autofree char *line = words_fill(script, stage->values, false);
    Command *command = stage_command(stage, environment_inherited());
    command->argv = g_strdupv((char *[]){"/bin/sh", "-ec", line, NULL});
    return command;
}

static Command *measured_command(const Stage *stage)
{
    Command *command = stage_command(stage, environment_fixed());
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *word = stage->site->argv ?: (const char **)stage->spec->argv; *word;
         word++) {
        g_autofree char *filled = words_fill(*word, stage->values, false);
        g_strv_builder_add(words, filled);
    }
    command->argv = g_strv_builder_end(words);
    command->stdin_path = g_strdup(stage->spec->stdin_path);
    return command;
}

static bool run_script(const Stage *stage, const char *key, const char *script, bool cleans_up,
                       GError **error)
{
    if (!script)
        return true;
    g_autoptr(Command) command = script_command(stage, script);
    if (cleans_up)
        command->timeout_ms = LONGEST_CLEAN_UP_MS;
    else
        command->timeout_ms = MAX(command->timeout_ms, LONGEST_START_MS);
    ProcessOptions options = {.may_leave_children = true, .uninterruptible = cleans_up};
    if (command_run(command, &options, error))
        return true;
    if (error && error_is_users(*error))
        g_prefix_error(error, "its %s ", key);
    return false;
}

static bool start_service(Stage *stage, GError **error)
{
    g_autoptr(Command) server = script_command(stage, stage->spec->service_run);
    g_autoptr(Command) ready = script_command(stage, stage->spec->service_ready);
    server->timeout_ms = 0;
    ready->timeout_ms = MIN(ready->timeout_ms, LONGEST_START_MS);
    stage->service = service_start(server, ready, error);
    return stage->service != NULL;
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

bool stage_enter(Stage *stage, const Spec *spec, const Site *site, int other_port, GError **error)
{
    *stage = (Stage){spec, site, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    if (wants_port(spec)) {
        if (!(stage->port = service_free_port(other_port, error)))
            return false;
        g_hash_table_insert(stage->values, "port", g_strdup_printf("%d", stage->port));
    }
    stage->command = measured_command(stage);
    if (site->build_failure) {
        g_propagate_error(error, g_error_copy(site->build_failure));
        return false;
    }
    stage->needs_teardown = true;
    if (!run_script(stage, "setup", spec->setup, false, error))
        return false;
    return check_command(stage, error) && (!spec->service_run || start_service(stage, error));
}

bool stage_leave(Stage *stage, GError **error)
{
    bool sound = !stage->service || service_stop(stage->service, error);
    if (stage->needs_teardown &&
        !run_script(stage, "teardown", stage->spec->teardown, true, sound ? error : NULL))
        sound = false;
    command_free(stage->command);
    g_clear_pointer(&stage->values, g_hash_table_unref);
    *stage = (Stage){0};
    return sound;
}

static bool only_other_has(const Spec *spec, const Site *site, const char *other, const char *name)
{
    if (!name || g_path_is_absolute(name))
        return false;
    const char *within = path_below(site->root, site->directory);
    g_autofree char *here = g_build_filename(site->directory, spec->directory ?: "", name, NULL);
    g_autofree char *there = g_build_filename(other, within, spec->directory ?: "", name, NULL);
    return !g_file_test(here, G_FILE_TEST_EXISTS) && g_file_test(there, G_FILE_TEST_EXISTS);
}

const char *stage_missing_file(const Spec *spec, const Site *site, const char *other)
{
    if (only_other_has(spec, site, other, spec->stdin_path))
        return g_intern_string(spec->stdin_path);
    // A shell line is one word here, so each word is cut up further.
    for (char **word = spec->argv; *word; word++) {
        if (only_other_has(spec, site, other, *word))
            return g_intern_string(*word);
        g_auto(GStrv) pieces = g_strsplit_set(*word, " =<|&;'\"", -1);
        for (char **piece = pieces; *piece; piece++) {
            bool is_output = piece > pieces && g_str_has_suffix(piece[-1], ">");
            if (**piece && !is_output && only_other_has(spec, site, other, *piece))
                return g_intern_string(*piece);
        }
    }
    return NULL;
}
