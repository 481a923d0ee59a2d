#include "model/clone_names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const char *const CLONE_KINDS[] = {
    "cold",     "part",       "isra",   "constprop", "clone",       "llvm",
    "lto_priv", "localalias", "__uniq", "__part",    "specialized",
};

// The length of the clone suffix, such as ".isra.0", that `text` starts with, or 0.
static size_t clone_suffix_length(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CLONE_KINDS); i++) {
        size_t length = 1 + strlen(CLONE_KINDS[i]);
        if (text[0] != '.' || strncmp(text + 1, CLONE_KINDS[i], length - 1) != 0)
            continue;
        size_t bare_length = length;
        while (text[length] == '.' && g_ascii_isdigit(text[length + 1]))
            length += 1 + strspn(text + length + 1, "0123456789ABCDEF");
        // Without a number, "main.clone" is a Go function and "self.part" a method.
        bool needs_number =
            !g_str_equal(CLONE_KINDS[i], "cold") && !g_str_equal(CLONE_KINDS[i], "localalias");
        if (length > bare_length || !needs_number)
            return length;
    }
    return 0;
}

size_t length_without_clone_suffixes(const char *name)
{
    for (const char *dot = *name ? strchr(name + 1, '.') : NULL; dot;) {
        const char *end = dot;
        for (size_t length = 0; (length = clone_suffix_length(end));)
            end += length;
        if (!*end)
            return dot - name;
        dot = strchr(end + 1, '.');
    }
    return strlen(name);
}
