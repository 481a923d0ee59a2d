#include "symbol/demangle.h"

#include "model/clone_names.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdbool.h>
#include <string.h>

// Demangling recurses, and its output can grow much faster than its input.
enum { MAX_MANGLED_LENGTH = 16 * 1024, RUST_HASH_DIGITS = 16 };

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
    if (!strpbrk(name, " /"))
        name[length_without_clone_suffixes(name)] = '\0';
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
