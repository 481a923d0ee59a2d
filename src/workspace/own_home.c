#include "workspace/own_home.h"

#include "base/copy.h"
#include "base/files.h"

#include <string.h>
#include <unistd.h>

// More than that is a download, which no side should have to repeat.
enum { LARGEST_CACHE_BYTES = 64 << 20 };

// Without links; NULL if it has none.
static char *home_of(const Stage *stage)
{
    const char *home =
        stage->command ? g_environ_getenv(stage->command->environment, "HOME") : NULL;
    return home && g_path_is_absolute(home) ? realpath(home, NULL) : NULL;
}

// What to hide, relative to the home; or NULL.
static char *cache_of(const Use *use, const char *home, const GRegex *caches)
{
    const char *name = path_below(home, use->path);
    if (!name || use->is_tools || path_below(use->stage->side->work_tree, use->path) ||
        (use->is_product && use->product.maker != MADE_BY_RUN))
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(caches, name, 0, &match))
        return use->is_product && use->product.is_created && !use->is_written ? g_strdup(name)
                                                                              : NULL;
    // A conda environment is installed there, and no run fills it.
    g_autofree char *cache = g_match_info_fetch(match, 0);
    g_autofree char *path = g_build_filename(home, cache, NULL);
    return directory_has(path, "conda-meta") ? NULL : g_steal_pointer(&cache);
}

// Another HOME does not move what is reached by its whole path, such as a tool on PATH.
static bool is_named(const Command *command, const char *home, const char *name)
{
    g_autofree char *path = g_build_filename(home, name, NULL);
    g_autofree char *words = g_strjoinv(" ", command->argv);
    g_autofree char *variables = g_strjoinv(" ", command->environment);
    return strstr(words, path) || strstr(variables, path);
}

static GHashTable *find_caches(const GArray *uses, const Stage *stage, const char *home)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(\\.cache/[^/]+|(.*?/)?[^/]*[cC]aches?(?=/))", G_REGEX_RAW, 0, NULL);
    GHashTable *caches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) large = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        g_autofree char *name = cache_of(use, home, regex);
        if (name && use->status.stx_size > LARGEST_CACHE_BYTES)
            g_ptr_array_add(large, g_steal_pointer(&name));
        else if (name && !is_named(stage->command, home, name))
            g_hash_table_add(caches, g_steal_pointer(&name));
    }
    for (size_t i = 0; i < large->len; i++)
        g_hash_table_remove(caches, large->pdata[i]);
    return caches;
}

typedef struct {
    const char *home, *own;
    GHashTable *caches;
} Mirror;

static gboolean lies_in(void *cache, G_GNUC_UNUSED void *value, void *directory)
{
    return path_below(directory, cache) != NULL;
}

static WalkStep mirror_entry(const char *path, G_GNUC_UNUSED const struct stat *status, void *data,
                             GError **error)
{
    const Mirror *mirror = data;
    const char *name = path_below(mirror->home, path);
    g_autofree char *own = g_build_filename(mirror->own, name, NULL);
    if (g_hash_table_contains(mirror->caches, name))
        return WALK_PAST;
    if (!*name || g_hash_table_find(mirror->caches, lies_in, (char *)name))
        return directory_make(own, error) ? WALK_ON : WALK_FAILED;
    return link_make(path, own, error) ? WALK_PAST : WALK_FAILED;
}

static gboolean is_filled(void *cache, G_GNUC_UNUSED void *value, void *own)
{
    return directory_has(own, cache);
}

static void set_home(Stage *stage, const char *home)
{
    command_setenv(stage->command, "HOME", home);
    if (stage->service_command)
        command_setenv(stage->service_command, "HOME", home);
    stage->is_service_watched = false;
}

// Returns whether a run fills it.
static bool try_own_home(Stage *stage, const char *home, GHashTable *caches)
{
    char *own = stage->own_home = g_build_filename(stage->side->temporary, ".home", NULL);
    if (!walk(home, mirror_entry, &(Mirror){home, own, caches}, NULL))
        return false;
    set_home(stage, own);
    return stage_run_plainly(stage) && g_hash_table_find(caches, is_filled, own);
}

bool own_homes_try(Stage *stages, size_t count, const GArray *uses)
{
    const Stage *first = uses->len > 0 ? g_array_index(uses, Use, 0).stage : NULL;
    g_autofree char *home = first && !first->own_home ? home_of(first) : NULL;
    g_autoptr(GHashTable) caches = home ? find_caches(uses, first, home) : NULL;
    if (!caches || g_hash_table_size(caches) == 0)
        return false;
    g_autofree char *spelling = g_strdup(g_environ_getenv(first->command->environment, "HOME"));
    bool is_cache = false;
    for (Stage *stage = stages; stage < stages + count; stage++) {
        g_autofree char *its_home = stage->files ? home_of(stage) : NULL;
        if (g_strcmp0(its_home, home) == 0)
            is_cache |= try_own_home(stage, home, caches);
    }
    for (Stage *stage = stages; !is_cache && stage < stages + count; stage++) {
        if (stage->own_home)
            set_home(stage, spelling);
    }
    return is_cache;
}
