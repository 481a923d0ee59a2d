#include "config/words.h"

#include "base/command.h"
#include "base/error.h"
#include "config/shell.h"

#include <string.h>

// Moves past one character of a command line, or two if escaped, keeping track of the open quote.
static const char *step(const char *at, char *quote)
{
    if (*at == '\\' && *quote != '\'' && at[1])
        return at + 2;
    if (*at == *quote)
        *quote = 0;
    else if (!*quote && (*at == '\'' || *at == '"'))
        *quote = *at;
    return at + 1;
}

Syntax words_syntax(const char *line)
{
    g_autofree char *text = g_strstrip(g_strdup(line));
    size_t name_length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (name_length > 0 && text[name_length] == '=')
        return SYNTAX_OPERATOR;

    Syntax syntax = SYNTAX_WORDS;
    char quote = 0;
    for (const char *at = text; *at; at = step(at, &quote)) {
        if (!quote && strchr("|&;<>\n", *at))
            return SYNTAX_OPERATOR;
        bool starts_word = at == text || at[-1] == ' ';
        if ((quote != '\'' && strchr("$`", *at)) ||
            (!quote && (strchr("*?", *at) || (*at == '~' && starts_word))))
            syntax = SYNTAX_EXPANSION;
    }
    return syntax;
}

// One of bash's, over which a loop would silently run once.
static bool has_sequence(const char *line)
{
    char quote = 0;
    for (const char *at = line; *at; at = step(at, &quote)) {
        if (!quote && *at == '{' &&
            g_regex_match_simple("{\\d+\\.\\.\\d+}", at, G_REGEX_RAW | G_REGEX_ANCHORED, 0))
            return true;
    }
    return false;
}

GStrv words_split(const char *line, bool shell, GError **error)
{
    if (!line[strspn(line, " \t\n")]) {
        fail(error, TARE_ERROR_USAGE, "the command is empty");
        return NULL;
    }
    if (shell && has_sequence(line)) {
        fail(error, TARE_ERROR_USAGE,
             "sh takes {1..9} for one word; write $(seq 1 9), or put the line in `bash -c`");
        return NULL;
    }
    if (shell)
        return shell_words(line, SHELL_MEASURED);
    GStrv words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        fail(error, TARE_ERROR_USAGE, "cannot split '%s' into words; check its quotes", line);
    return words;
}

static void append_quoted(GString *out, const char *value, char quote)
{
    g_autofree char *word = command_line((const char *[]){value, NULL});
    if (!quote || g_str_equal(word, value))
        g_string_append(out, word);
    else
        g_string_append_printf(out, "%c%s%c", quote, word, quote);
}

char *words_fill(const char *text, GHashTable *values, bool is_command)
{
    if (!text)
        return NULL;
    GString *out = g_string_new(NULL);
    char quote = 0;
    for (const char *at = text; *at;) {
        size_t length = *at == '{' ? strcspn(at + 1, "{}") : 0;
        g_autofree char *name = length && at[length + 1] == '}' ? g_strndup(at + 1, length) : NULL;
        bool shell_variable = is_command && at > text && at[-1] == '$';
        const char *value = name && !shell_variable ? g_hash_table_lookup(values, name) : NULL;
        const char *next = value ? at + length + 2 : is_command ? step(at, &quote) : at + 1;
        if (!value)
            g_string_append_len(out, at, next - at);
        else if (is_command)
            append_quoted(out, value, quote);
        else
            g_string_append(out, value);
        at = next;
    }
    return g_string_free(out, false);
}
