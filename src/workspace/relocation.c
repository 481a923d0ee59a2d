#include "workspace/relocation.h"

#include "base/files.h"
#include "workspace/environment.h"

#include <string.h>

static const char ENDS_PATH[] = " \t\r\n'\"`:;,=|&<>(){}[]$*?\\";

// It may follow an option, as in -I/usr/include, or file://.
static bool starts_path(const char *text, const char *at)
{
    const char *word = at;
    while (word > text && !strchr(ENDS_PATH, word[-1]))
        word--;
    size_t length = at - word;
    if (*word == '-')
        return strspn(word, "-" G_CSET_a_2_z G_CSET_A_2_Z) == length;
    if (length == 0)
        return at == text || !strchr("})", at[-1]);
    return (length == 2 && (g_str_has_prefix(word, "#!") || g_str_has_prefix(word, "//"))) ||
           (length == 1 && *word == '@');
}

static bool has_directory_at(const char *at, const char *directory)
{
    size_t length = strlen(directory);
    return strncmp(at, directory, length) == 0 &&
           (at[length] == '/' || strchr(ENDS_PATH, at[length]));
}

char *relocate_prefix(const char *text, const char *from, const char *to)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        bool found = *at == '/' && has_directory_at(at, from) && starts_path(text, at);
        g_string_append_len(out, found ? to : at, found ? -1 : 1);
        at += found ? strlen(from) : 1;
    }
    return g_string_free(out, false);
}

// The place in the work tree of a path that starts at `at`, or NULL.
static char *place_at(const Side *side, const char *text, const char *at, size_t *length)
{
    if (*at != '/' || !starts_path(text, at))
        return NULL;
    *length = has_directory_at(at, side->work_tree) ? strlen(side->work_tree) : 0;
    *length += strcspn(at + *length, ENDS_PATH);
    while (*length > 1 && at[*length - 1] == '/')
        --*length;
    g_autofree char *path = g_strndup(at, *length);
    return path_place_in(side->work_tree, path);
}

static bool is_kept(const Side *side, const char *within, Keep keep)
{
    return keep == KEEP_MISSING && !directory_has(side->root, within) &&
           directory_has(side->work_tree, within);
}

char *relocation_cargo_target(const Side *side)
{
    const char *path = g_getenv("CARGO_TARGET_DIR") ?: g_getenv("CARGO_BUILD_TARGET_DIR");
    if (!path || !g_path_is_absolute(path))
        return NULL;
    g_autofree char *within = path_place_in(side->work_tree, path);
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    bool holds_more = path_below(plain, side->root) || path_below(plain, side->work_tree);
    return within || holds_more ? NULL : g_steal_pointer(&plain);
}

char *relocate(const Side *side, const char *text, Keep keep)
{
    if (!text || !side->work_tree)
        return g_strdup(text);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t length = 0;
        g_autofree char *within = place_at(side, text, at, &length);
        if (!within || is_kept(side, within, keep)) {
            g_string_append_c(out, *at++);
            continue;
        }
        g_string_append_printf(out, "%s%s%s", side->root, *within ? "/" : "", within);
        at += length;
    }
    g_autofree char *shared_target = relocation_cargo_target(side);
    g_autofree char *own_target = g_build_filename(side->directory, "target", NULL);
    return shared_target ? relocate_prefix(out->str, shared_target, own_target)
                         : g_strdup(out->str);
}

char *relocation_find_missing(const Side *side, const char *text)
{
    for (const char *at = text; side->work_tree && at && *at; at++) {
        size_t length = 0;
        g_autofree char *within = place_at(side, text, at, &length);
        if (within && is_kept(side, within, KEEP_MISSING))
            return g_steal_pointer(&within);
    }
    return NULL;
}

// CI systems keep these inside the checkout, and they belong to no revision.
static bool stays_in_place(const char *name)
{
    return environment_is_location(name) ||
           g_regex_match_simple("_HOME$|CACHE|CREDENTIALS|CERT|CA_BUNDLE|KEY|TOKEN|NETRC|"
                                "(USER|KUBE|DOCKER_)CONFIG",
                                name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

GStrv relocate_environment(const Side *side, GStrv environment, Keep keep)
{
    for (char **variable = environment; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        bool finds_code = environment_is_search_path(name);
        g_autofree char *moved = relocate(side, *variable, finds_code ? KEEP_NONE : keep);
        if (g_str_equal(moved, *variable) || (!finds_code && stays_in_place(name)))
            continue;
        g_free(*variable);
        *variable = g_steal_pointer(&moved);
    }
    return environment;
}
