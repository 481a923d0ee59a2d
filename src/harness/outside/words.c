#include "harness/outside/words.h"

#include "base/process.h"
#include "base/text.h"
#include "symbol/symbol_list.h"

bool word_names(const char *word, const char *program)
{
    const char *slash = word ? strrchr(word, '/') : NULL;
    return g_strcmp0(slash ? slash + 1 : word, program) == 0;
}

void words_remove(Command *command, size_t index, size_t count)
{
    size_t length = g_strv_length(command->argv);
    for (size_t i = index; i < index + count; i++)
        g_free(command->argv[i]);
    memmove(command->argv + index, command->argv + index + count,
            (length - index - count + 1) * sizeof(char *));
}

void words_add(Command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    strv_extend(&command->argv, (const char *[]){word, NULL});
}

size_t words_find(const Command *command, const char *flag)
{
    size_t length = strlen(flag);
    for (size_t i = 1; command->argv[i]; i++) {
        const char *word = command->argv[i];
        if (strncmp(word, flag, length) == 0 && (!word[length] || word[length] == '='))
            return i;
    }
    return 0;
}

char *words_take(Command *command, const char *flag, bool has_value)
{
    char *value = NULL;
    for (size_t index = 0; (index = words_find(command, flag));) {
        const char *rest = command->argv[index] + strlen(flag);
        bool takes_next = has_value && !*rest && command->argv[index + 1];
        g_free(value);
        value = g_strdup(takes_next ? command->argv[index + 1] : *rest ? rest + 1 : "");
        words_remove(command, index, takes_next ? 2 : 1);
    }
    return value;
}

void words_drop(Command *command, const char *flag, bool has_value)
{
    g_free(words_take(command, flag, has_value));
}

static bool is_assignment(const char *word)
{
    return g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*=", word, 0, 0);
}

// Quoted words, and bare ones in which a shell would expand nothing.
static bool is_plain_line(const char *line)
{
    return g_regex_match_simple(
        "^(?:'[^']*+'|\"[^\"$`\\\\]*+\"|[^'\"$`\\\\|&;<>(){}*?\\[~#\\n])*+\\s*$", line, 0, 0);
}

static void unwrap_shell(Command *command)
{
    char **argv = command->argv;
    if (g_strv_length(argv) != 3 || !word_names(argv[0], "sh") ||
        (!g_str_equal(argv[1], "-c") && !g_str_equal(argv[1], "-ec")))
        return;
    g_auto(GStrv) steps = g_strsplit(argv[2], "&&", -1);
    size_t count = g_strv_length(steps);
    g_auto(GStrv) cd = NULL;
    g_auto(GStrv) words = NULL;
    if (count == 0 || count > 2 || !is_plain_line(steps[0]) || !is_plain_line(steps[count - 1]) ||
        !g_shell_parse_argv(steps[count - 1], NULL, &words, NULL))
        return;
    if (count == 2) {
        if (!g_shell_parse_argv(steps[0], NULL, &cd, NULL) || g_strv_length(cd) != 2 ||
            !g_str_equal(cd[0], "cd"))
            return;
        char *directory = g_canonicalize_filename(cd[1], command->directory);
        g_free(command->directory);
        command->directory = directory;
        command_setenv(command, "PWD", directory);
    }
    g_strfreev(command->argv);
    command->argv = g_steal_pointer(&words);
}

Command *words_unwrap(const Command *command)
{
    Command *plain = command_copy(command);
    unwrap_shell(plain);
    while (plain->argv[1] && plain->argv[1][0] != '-') {
        const char *word = plain->argv[0];
        if (is_assignment(word)) {
            g_auto(GStrv) parts = g_strsplit(word, "=", 2);
            command_setenv(plain, parts[0], parts[1]);
        } else if (!word_names(word, "env") && !g_str_equal(word, "exec")) {
            break;
        }
        words_remove(plain, 0, 1);
    }
    return plain;
}

static char *find_program_at(const Command *command, size_t index)
{
    Command rest = *command;
    rest.argv += index;
    return command_find_program(&rest, NULL);
}

size_t words_find_executable_index(const Command *command)
{
    static const char *const LAUNCHERS[] = {"chrt",    "ionice", "nice",    "numactl",
                                            "setarch", "stdbuf", "taskset", NULL};
    for (size_t i = 0; command->argv[i]; i++) {
        g_autofree char *name = g_path_get_basename(command->argv[i]);
        g_autofree char *path = find_program_at(command, i);
        if (!g_strv_contains(LAUNCHERS, name) && (path || i == 0))
            return i;
    }
    return 0;
}

char *words_find_executable(const Command *command)
{
    return find_program_at(command, words_find_executable_index(command));
}

bool words_executable_links(const Command *command, const char *text)
{
    g_autofree char *path = words_find_executable(command);
    g_autoptr(SymbolList) symbols = path ? symbol_list_open(path) : NULL;
    return symbols && symbol_list_has_part(symbols, text);
}

bool words_executable_mentions(const Command *command, const char *text)
{
    g_autofree char *path = words_find_executable(command);
    g_autoptr(SymbolList) symbols = path ? symbol_list_open(path) : NULL;
    return symbols && symbol_list_mentions(symbols, text);
}

char *words_exact_pattern(const char *text)
{
    GString *pattern = g_string_new("^");
    for (const char *at = text; *at; at++) {
        if (strchr("\\.+*?()|[{^$", *at))
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, *at);
    }
    return g_string_free(g_string_append_c(pattern, '$'), false);
}

static GStrv run_for_lines(const Command *command, bool is_build, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    ProcessOptions options = {
        .capture = output, .may_leave_children = is_build, .may_flood = is_build};
    if (command_run(command, &options, error))
        return g_strsplit(output->str, "\n", -1);
    return NULL;
}

GStrv words_run(const Command *command, GError **error)
{
    return run_for_lines(command, false, error);
}

GStrv words_build(const Command *command, GError **error)
{
    g_autoptr(Command) unlimited = command_copy(command);
    unlimited->timeout_ms = 0;
    return run_for_lines(unlimited, true, error);
}
