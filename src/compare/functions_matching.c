#include "compare/functions_matching.h"

#include "model/clone_names.h"
#include "model/profile_analysis.h"

#include <string.h>

static const char HEX_DIGITS[] = "0123456789abcdefABCDEF";
enum { RUST_HASH_LENGTH = 16, MOST_PATH_PARTS = 16 };

// Unlike g_str_has_prefix() in newer GLibs, it does not measure all of `text`.
static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_address(const char *text)
{
    return starts_with(text, "0x") && text[2] && !text[2 + strspn(text + 2, HEX_DIGITS)];
}

// A bare address, or one in its binary such as "libm.so+0x1a40".
static bool is_nameless(const Function *function)
{
    const char *name = function->name, *binary = path_file_name(function->module ?: "");
    if (*binary && starts_with(name, binary) && name[strlen(binary)] == '+')
        name += strlen(binary) + 1;
    return is_address(name) || g_str_equal(name, "[unknown]");
}

// How many bytes at `at` are noise, or 0.
static size_t noise_length(const char *name, const char *at)
{
    switch (*at) {
    case ' ':
        return starts_with(at, " [clone ") || starts_with(at, " (.llvm.") ? strlen(at) : 0;
    case '+':
        return at > name && is_address(at + 1) ? strlen(at) : 0;
    case '@':
        return at > name && at[1] == '@' ? strlen(at) : 0;
    case ':':
        return starts_with(at, "::h") && strspn(at + 3, HEX_DIGITS) == RUST_HASH_LENGTH
                   ? 3 + RUST_HASH_LENGTH
                   : 0;
    case '[': {
        // The disambiguator of a crate, as in core[a1b2c3d4e5f60718]::ptr.
        size_t digits = strspn(at + 1, HEX_DIGITS);
        return digits >= 8 && starts_with(at + 1 + digits, "]::") ? digits + 2 : 0;
    }
    default:
        return 0;
    }
}

static const char *without_tier(const char *name)
{
    static const char *const kinds[] = {"JS:", "LazyCompile:", "Function:"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!starts_with(name, kinds[i]))
            continue;
        const char *tier = name + strlen(kinds[i]);
        if (*tier && strchr("*~^+", *tier) && tier[1])
            return tier + 1;
    }
    return name;
}

// Removes the line and column that end the name of a script's function.
static void drop_position(GString *name)
{
    for (char *colon; (colon = strrchr(name->str, ':'));) {
        if (!colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
            break;
        g_string_truncate(name, colon - name->str);
    }
}

char *function_stable_name(const Function *function)
{
    if (is_nameless(function))
        return unnamed_function_name(function->module);
    const char *name = without_tier(function->name);
    GString *stable = g_string_sized_new(strlen(name));
    for (const char *at = name; *at;) {
        size_t noise = noise_length(name, at);
        if (noise)
            at += noise;
        else
            g_string_append_c(stable, *at++);
    }
    // In Go, main.cold is just a function.
    if (!function->file || !g_str_has_suffix(function->file, ".go"))
        g_string_truncate(stable, length_without_clone_suffixes(stable->str));
    if (name != function->name || starts_with(name, "(anonymous) "))
        drop_position(stable);
    return g_string_free(stable, false);
}

// The last `parts` components of `path`.
static const char *path_tail(const char *path, size_t parts)
{
    if (!path || !parts)
        return "";
    const char *tail = path + strlen(path);
    while (tail > path && (tail[-1] != '/' || --parts))
        tail--;
    return tail;
}

typedef struct {
    int side;
    FunctionId function;
    const char *file;
} Namesake;

// Whether that many components of their paths tell apart the files of each side.
static bool tails_suffice(const GArray *namesakes, size_t parts)
{
    for (int side = 0; side < SIDES; side++) {
        g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < namesakes->len; i++) {
            const Namesake *namesake = &g_array_index(namesakes, Namesake, i);
            if (namesake->side != side || !namesake->file)
                continue;
            const char *tail = path_tail(namesake->file, parts);
            const char *other = g_hash_table_lookup(files, tail);
            if (other && other != namesake->file)
                return false;
            g_hash_table_insert(files, (char *)tail, (char *)namesake->file);
        }
    }
    return true;
}

static void match_namesakes(Matching *matching, const char *name, const GArray *namesakes)
{
    size_t parts = 0;
    while (parts < MOST_PATH_PARTS && !tails_suffice(namesakes, parts))
        parts++;
    g_autoptr(GHashTable) by_tail = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < namesakes->len; i++) {
        const Namesake *namesake = &g_array_index(namesakes, Namesake, i);
        const char *tail = path_tail(namesake->file, parts);
        if (!g_hash_table_contains(by_tail, tail)) {
            g_hash_table_insert(by_tail, (char *)tail, GUINT_TO_POINTER(matching->names->len));
            g_ptr_array_add(matching->names, g_strdup(name));
        }
        matching->match[namesake->side][namesake->function] =
            GPOINTER_TO_UINT(g_hash_table_lookup(by_tail, tail));
    }
}

Matching *matching_new(const Profile *const profiles[SIDES])
{
    Matching *matching = g_new0(Matching, 1);
    matching->names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (int side = 0; side < SIDES; side++) {
        size_t count = profile_function_count(profiles[side]);
        matching->match[side] = g_new0(uint32_t, count);
        for (FunctionId id = 0; id < count; id++) {
            const Function *function = profile_function(profiles[side], id);
            g_autofree char *name = function_stable_name(function);
            GArray *namesakes = g_hash_table_lookup(by_name, name);
            if (!namesakes) {
                namesakes = g_array_new(false, false, sizeof(Namesake));
                g_hash_table_insert(by_name, g_steal_pointer(&name), namesakes);
            }
            Namesake namesake = {side, id, function->file};
            g_array_append_val(namesakes, namesake);
        }
    }

    GHashTableIter iterator;
    void *name = NULL, *namesakes = NULL;
    g_hash_table_iter_init(&iterator, by_name);
    while (g_hash_table_iter_next(&iterator, &name, &namesakes))
        match_namesakes(matching, name, namesakes);
    return matching;
}

void matching_free(Matching *matching)
{
    if (!matching)
        return;
    g_ptr_array_unref(matching->names);
    for (int side = 0; side < SIDES; side++)
        g_free(matching->match[side]);
    g_free(matching);
}
