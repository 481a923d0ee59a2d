#include "base/command.h"

#include "base/error.h"

#include <string.h>
#include <unistd.h>

Command *command_new(const char *const *argv)
{
    Command *command = g_new0(Command, 1);
    command->argv = g_strdupv((char **)argv);
    command->environment = g_get_environ();
    return command;
}

Command *command_copy(const Command *command)
{
    Command *copy = g_memdup2(command, sizeof *command);
    copy->argv = g_strdupv(command->argv);
    copy->environment = g_strdupv(command->environment);
    copy->directory = g_strdup(command->directory);
    copy->stdin_path = g_strdup(command->stdin_path);
    return copy;
}

void command_free(Command *command)
{
    if (!command)
        return;
    g_strfreev(command->argv);
    g_strfreev(command->environment);
    g_free(command->directory);
    g_free(command->stdin_path);
    g_free(command);
}

void command_insert(Command *command, size_t position, const char *const *words)
{
    size_t count = g_strv_length((char **)words);
    size_t length = g_strv_length(command->argv);
    command->argv = g_renew(char *, command->argv, length + count + 1);
    memmove(command->argv + position + count, command->argv + position,
            (length - position + 1) * sizeof(char *));
    for (size_t i = 0; i < count; i++)
        command->argv[position + i] = g_strdup(words[i]);
}

void command_setenv(Command *command, const char *name, const char *value)
{
    command->environment = g_environ_setenv(command->environment, name, value, true);
}

void command_prepend_env(Command *command, const char *name, const char *value, char separator)
{
    const char *rest = g_environ_getenv(command->environment, name);
    g_autofree char *list =
        rest && *rest ? g_strdup_printf("%s%c%s", value, separator, rest) : g_strdup(value);
    command_setenv(command, name, list);
}

static char *absolute_path(const Command *command, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_path_is_absolute(path))
        return g_steal_pointer(&path);
    g_autofree char *start = g_canonicalize_filename(command->directory ?: ".", NULL);
    return g_build_filename(start, g_str_has_prefix(path, "./") ? path + 2 : path, NULL);
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

char *command_find_program(const Command *command, GError **error)
{
    const char *name = command->argv[0];
    g_autofree char *local = absolute_path(command, "", name);
    if (strchr(name, '/')) {
        if (is_program(local))
            return g_steal_pointer(&local);
        fail(error, TARE_ERROR_FAILED, "cannot run %s: %s", name,
             g_file_test(local, G_FILE_TEST_EXISTS) ? "it is not an executable file"
                                                    : "there is no such file");
        return NULL;
    }

    const char *search = g_environ_getenv(command->environment, "PATH");
    g_auto(GStrv) folders = g_strsplit(search ?: "/usr/local/bin:/usr/bin:/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = absolute_path(command, *folder, name);
        if (is_program(path))
            return g_steal_pointer(&path);
    }
    if (is_program(local))
        fail(error, TARE_ERROR_FAILED, "cannot run %s: it is not on PATH; write ./%s", name, name);
    else
        fail(error, TARE_ERROR_FAILED, "cannot run %s: it is not on PATH", name);
    return NULL;
}

char *command_line(const char *const *argv)
{
    GString *line = g_string_new(NULL);
    for (const char *const *word = argv; *word; word++) {
        bool plain = **word && !strpbrk(*word, " \t\n'\"\\$`*?[]#~&|;<>()!");
        g_autofree char *shown = plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(line, "%s%s", word == argv ? "" : " ", shown);
    }
    return g_string_free(line, false);
}
