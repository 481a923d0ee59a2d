#include "format/pprof_pruning.h"

#include <string.h>

static GRegex *compile_whole(const char *pattern)
{
    if (!pattern)
        return NULL;
    g_autofree char *anchored = g_strdup_printf("^(%s)$", pattern);
    return g_regex_new(anchored, 0, 0, NULL);
}

static char *without_parameters(const char *name)
{
    const char *open = strchrnul(name, '(');
    while (g_str_has_prefix(open, "(anonymous namespace)") ||
           (*open && open - name >= 8 && g_str_has_prefix(open - 8, "operator()")))
        open = strchrnul(open + 1, '(');
    return g_strndup(name, open - name);
}

bool *pprof_find_dropped(const Profile *profile, const char *drop, const char *keep)
{
    g_autoptr(GRegex) dropping = compile_whole(drop), keeping = compile_whole(keep);
    if (!dropping)
        return NULL;
    bool *dropped = g_new0(bool, profile_function_count(profile) + 1);
    // An expression that runs into PCRE's limit on backtracking is not tried again.
    g_autoptr(GError) error = NULL;
    for (FunctionId id = 0; id < profile_function_count(profile) && !error; id++) {
        g_autofree char *name = without_parameters(profile_function(profile, id)->name);
        dropped[id] = g_regex_match_full(dropping, name, -1, 0, 0, NULL, &error) &&
                      !(keeping && g_regex_match_full(keeping, name, -1, 0, 0, NULL, &error));
    }
    return dropped;
}
