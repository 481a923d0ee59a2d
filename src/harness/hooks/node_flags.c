#include "harness/hooks/node_flags.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"

#include <sys/stat.h>

enum { LARGEST_ANSWER_BYTES = 1 << 20 };

static char *answer_path(const char *directory)
{
    return g_build_filename(directory, "node-flags.json", NULL);
}

void node_flags_ask(Command *command, const char *directory)
{
    g_autofree char *path = answer_path(directory);
    command_setenv(command, "__CODSPEED_NODE_CORE_INTROSPECTION_PATH__", path);
}

GStrv node_flags_parse(const char *text, size_t length)
{
    g_autoptr(json_t) answer = json_parse(text, length, NULL);
    if (!answer)
        return NULL;
    const json_t *list = json_object_get(answer, "flags");
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *flag = json_string_value(json_array_get(list, i));
        if (flag)
            g_strv_builder_add(flags, flag);
    }
    return g_strv_builder_end(flags);
}

GStrv node_flags_answer(const char *directory)
{
    g_autofree char *path = answer_path(directory);
    g_autofree char *text = file_read_text(path, LARGEST_ANSWER_BYTES, NULL);
    return text ? node_flags_parse(text, strlen(text)) : NULL;
}

static bool put_stand_in_on_path(Command *command, const char *const *flags, const char *directory,
                                 GError **error)
{
    g_autoptr(Command) node = command_copy(command);
    g_strfreev(node->argv);
    node->argv = g_strdupv((char *[]){"node", NULL});
    g_autofree char *real_path = command_find_program(node, NULL);
    if (!real_path)
        return true;

    g_autofree char *program = g_shell_quote(real_path);
    g_autofree char *words = command_line(flags);
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s %s \"$@\"\n", program, words);

    g_autofree char *folder = g_build_filename(directory, "bin", NULL);
    g_autofree char *path = g_build_filename(folder, "node", NULL);
    if (mkdir(folder, 0700) != 0)
        return fail_errno(error, "cannot make %s", folder);
    command_prepend_env(command, "PATH", folder, ':');
    return g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0700, error);
}

bool node_flags_apply(Command *command, const char *const *flags, bool is_profiled,
                      const char *directory, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (const char *const *flag = flags; *flag; flag++) {
        if (is_profiled || !g_str_has_prefix(*flag, "--perf-"))
            g_ptr_array_add(kept, (char *)*flag);
    }
    // V8 otherwise runs its built-in functions from a copy, which no map or symbol table names.
    if (is_profiled)
        g_ptr_array_add(kept, "--no-short-builtin-calls");
    g_ptr_array_add(kept, NULL);

    g_autofree char *program = g_path_get_basename(command->argv[0]);
    if (!g_str_equal(program, "node") && !g_str_equal(program, "nodejs"))
        return put_stand_in_on_path(command, (const char *const *)kept->pdata, directory, error);
    command_insert(command, 1, (const char *const *)kept->pdata);
    return true;
}
