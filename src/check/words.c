#include "check/words.h"

#include "base/error.h"
#include "base/files.h"

#include <string.h>

enum { MAX_FILES = 100, MAX_FILE_BYTES = 16 << 20 };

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

GPtrArray *command_words(const char *environment, char **arguments, GError **error)
{
    g_autoptr(GPtrArray) words = split_words(environment ? environment : "");
    for (char **argument = arguments; *argument; argument++)
        g_ptr_array_add(words, g_strdup(*argument));

    for (guint i = 0, files = 0; i < words->len;) {
        const char *word = words->pdata[i];
        if (word[0] != '@' || !g_file_test(word + 1, G_FILE_TEST_EXISTS)) {
            i++;
            continue;
        }
        if (++files > MAX_FILES) {
            fail(error, TARE_ERROR_USAGE, "more than %d files of flags; does %s name itself?",
                 MAX_FILES, word + 1);
            return NULL;
        }
        g_autofree char *text = file_read_text(word + 1, MAX_FILE_BYTES, error);
        if (!text)
            return NULL;
        g_autoptr(GPtrArray) inner = split_words(text);
        g_ptr_array_remove_index(words, i);
        for (guint j = 0; j < inner->len; j++)
            g_ptr_array_insert(words, i + j, g_strdup(inner->pdata[j]));
    }
    return g_steal_pointer(&words);
}
