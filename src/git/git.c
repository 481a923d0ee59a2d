#include "git/git.h"

#include "base/files.h"
#include "base/process.h"

#include <string.h>

GStrv git_clean_environment(GStrv environment)
{
    static const char *const NAMES[] = {"GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
                                        "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        environment = g_environ_unsetenv(environment, NAMES[i]);
    return environment;
}

Command *git_command(const char *directory, const char *const *words)
{
    Command *command = command_new(GIT_WORDS("git", "--no-optional-locks"));
    command_insert(command, 2, words);
    command->directory = g_strdup(directory);
    command->environment = git_clean_environment(command->environment);
    return command;
}

char *git_ask(const char *directory, const char *const *words, GError **error)
{
    g_autoptr(Command) command = git_command(directory, words);
    GString *output = command_output(command, error);
    if (output && g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return output ? g_string_free(output, false) : NULL;
}

GStrv git_list(const char *directory, const char *const *words, GError **error)
{
    g_autoptr(Command) command = git_command(directory, words);
    g_autoptr(GString) output = command_output(command, error);
    if (!output)
        return NULL;
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    for (const char *at = output->str; at < output->str + output->len; at += strlen(at) + 1)
        g_strv_builder_add(entries, at);
    return g_strv_builder_end(entries);
}

char *git_find_root(void)
{
    g_autofree char *marker = file_find_above(".git", NULL);
    return marker ? g_path_get_dirname(marker) : NULL;
}
