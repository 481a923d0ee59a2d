// JSON as benchmarking tools write it, which is not always as the standard has it.
#include "base/error.h"
#include "format/results/readers.h"

enum { LONGEST_SAFE_INTEGER = 18 };

bool results_is_object(const char *text)
{
    text += strspn(text, " \t\n");
    return text[0] == '{' && text[1 + strspn(text + 1, " \t\n")] == '"';
}

bool results_has_key(const char *text, const char *key)
{
    g_autofree char *quoted = g_strconcat("\"", key, "\"", NULL);
    for (const char *at = text; (at = strstr(at, quoted));) {
        at += strlen(quoted);
        if (at[strspn(at, " \t\n")] == ':')
            return true;
    }
    return false;
}

static size_t string_length(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - quote) + (*at == '"');
}

static void append_word(GString *out, const char *word, size_t length)
{
    size_t sign = word[0] == '-' || word[0] == '+';
    if (g_ascii_strncasecmp(word + sign, "nan", 3) == 0 ||
        g_ascii_strncasecmp(word + sign, "inf", 3) == 0) {
        g_string_append(out, "null");
        return;
    }
    g_string_append_len(out, word, (gssize)length);
    if (length > LONGEST_SAFE_INTEGER && sign + strspn(word + sign, "0123456789") == length)
        g_string_append(out, ".0");
}

json_t *results_parse_json(const char *text, GError **error)
{
    g_autoptr(GString) strict = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t word_length = strcspn(at, "\"{}[]:, \t\n");
        size_t length = word_length ?: *at == '"' ? string_length(at) : 1;
        if (word_length)
            append_word(strict, at, length);
        else
            g_string_append_len(strict, at, (gssize)length);
        at += length;
    }
    return json_parse(strict->str, strict->len, error);
}

json_t *results_parse_members(const char *text, GError **error)
{
    g_autoptr(json_t) object = results_parse_json(text, error);
    if (!object ||
        (!json_is_object(object) && !fail(error, TARE_ERROR_BAD_DATA, "expected a JSON object")))
        return NULL;
    g_autofree char *array = g_strdup(text);
    size_t depth = 0;
    for (char *at = array; *at; at += *at == '"' ? string_length(at) : 1) {
        if (*at == '{' && depth++ == 0)
            *at = '[';
        else if (*at == '}' && --depth == 0)
            *at = ']';
        else if (*at == ':' && depth == 1)
            *at = ',';
    }
    return results_parse_json(array, error);
}
