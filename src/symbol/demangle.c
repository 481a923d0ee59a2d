#include "symbol/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdbool.h>
#include <string.h>

// Demangling recurses, and its output can grow much faster than its input.
enum { MAX_MANGLED_LENGTH = 16 * 1024, RUST_HASH_DIGITS = 16 };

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

static bool is_clone_suffixes(const char *text)
{
    for (size_t length = 0; (length = clone_suffix_length(text));)
        text += length;
    return !*text;
}

static bool is_symbol_version(const char *text)
{
    text += strspn(text, "@");
    return g_ascii_isupper(*text) && strpbrk(text, "0123456789_") && !strpbrk(text, " /:()");
}

static void drop_suffixes(char *name)
{
    char *version = strchr(name, '@');
    if (version && version > name && (version[1] == '@' || is_symbol_version(version)))
        *version = '\0';
    // A name with a space or a slash is from a script, where dots mean something else.
    if (!*name || strpbrk(name, " /"))
        return;
    for (char *dot = strchr(name + 1, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (is_clone_suffixes(dot)) {
            *dot = '\0';
            return;
        }
    }
}

// Rust's older scheme is C++'s, with a hash for the last part of the path.
static bool is_rust(const char *name)
{
    if (g_str_has_prefix(name, "_R"))
        return true;
    const char *hash = g_strrstr(name, "17h");
    return g_str_has_prefix(name, "_ZN") && hash &&
           strspn(hash + 3, "0123456789abcdef") == RUST_HASH_DIGITS &&
           hash[3 + RUST_HASH_DIGITS] == 'E';
}

static char *demangle_whole(const char *name)
{
    char *plain = is_rust(name) ? rust_demangle(name, 0) : NULL;
    if (!plain && g_str_has_prefix(name, "_Z"))
        plain = cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
    return plain;
}

char *demangle(const char *name)
{
    g_autofree char *bare = g_strdup(name);
    if (strlen(name) > MAX_MANGLED_LENGTH)
        return g_steal_pointer(&bare);

    bool is_stub = g_str_has_suffix(bare, "@plt");
    if (is_stub)
        bare[strlen(bare) - strlen("@plt")] = '\0';
    drop_suffixes(bare);
    g_autofree char *plain = demangle_whole(bare);
    return g_strconcat(plain ? plain : bare, is_stub ? "@plt" : "", NULL);
}
