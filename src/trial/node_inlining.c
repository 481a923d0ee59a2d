#include "trial/node_inlining.h"

#include "base/files.h"

#include <string.h>

// NODE_OPTIONS does not take that flag, and test runners give their workers flags of their own.
bool node_inlining_turn_off(Trial *trial, GError **error)
{
    static const char SCRIPT[] = "require('v8').setFlagsFromString('--no-turbo-inlining');\n";
    const char *directory = trial_directory(trial, error);
    if (!directory)
        return false;
    g_autofree char *path = g_build_filename(directory, "no-inlining.cjs", NULL);
    g_autoptr(GString) option = g_string_new(path);
    g_string_replace(option, "\\", "\\\\", 0);
    g_string_replace(option, "\"", "\\\"", 0);
    g_string_append_c(g_string_prepend(option, "--require \""), '"');
    command_prepend_env(trial->command, "NODE_OPTIONS", option->str, ' ');
    return file_write(path, SCRIPT, strlen(SCRIPT), error);
}
