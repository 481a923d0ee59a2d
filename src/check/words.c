#include "check/words.h"

#include "base/error.h"
#include "base/files.h"

#include <string.h>

enum { MAX_FILES = 100, MAX_BYTES = 4 << 20 };

// Unlike a shell, this obeys a backslash inside any quotes, forgives an open quote, drops empty
// words and knows no comments.
static GPtrArray *split_words(const char *text)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = '\0';
    for (const char *at = text;; at++) {
        if (!*at || (!quote && strchr(" \t\r\n", *at))) {
            if (word->len > 0)
                g_ptr_array_add(words, g_strdup(word->str));
            if (!*at)
                return words;
            g_string_truncate(word, 0);
        } else if (*at == '\\' && at[1]) {
            g_string_append_c(word, *++at);
        } else if (*at == quote || (!quote && (*at == '"' || *at == '\''))) {
            quote = quote ? '\0' : *at;
        } else {
            g_string_append_c(word, *at);
        }
    }
}

typedef struct {
    GPtrArray *words;
    size_t file_count, bytes;
} Gatherer;

static bool gather(Gatherer *gatherer, char *const *words, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = words[i] + 1;
        if (*words[i] != '@' || !g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_ptr_array_add(gatherer->words, g_strdup(words[i]));
            continue;
        }
        g_autofree char *text = file_read_text(path, MAX_BYTES, error);
        if (!text)
            return false;
        if (++gatherer->file_count > MAX_FILES || (gatherer->bytes += strlen(text)) > MAX_BYTES)
            return fail(error, TARE_ERROR_USAGE,
                        "more than the limit of %d files or %d MiB of flags; does %s name itself?",
                        MAX_FILES, MAX_BYTES >> 20, path);
        g_autoptr(GPtrArray) inner = split_words(text);
        if (!gather(gatherer, (char **)inner->pdata, inner->len, error))
            return false;
    }
    return true;
}

GPtrArray *command_words(const char *environment, char **arguments, GError **error)
{
    g_autoptr(GPtrArray) inherited = split_words(environment ? environment : "");
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    Gatherer gatherer = {words};
    if (!gather(&gatherer, (char **)inherited->pdata, inherited->len, error) ||
        !gather(&gatherer, arguments, g_strv_length(arguments), error))
        return NULL;
    return g_steal_pointer(&words);
}
