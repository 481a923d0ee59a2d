#include "workspace/strays.h"

#include "base/copy.h"
#include "base/files.h"
#include "git/links.h"
#include "git/untracked.h"
#include "workspace/manifest.h"
#include "workspace/tree.h"

#include <string.h>

typedef struct {
    Recipe *recipe;
    const GPtrArray *earlier;
    bool alone;
} Judging;

static bool leads_outside(const char *work_tree, const char *name)
{
    g_autofree char *target = link_target(work_tree, work_tree, name);
    g_autofree char *path = g_build_filename(work_tree, name, NULL);
    g_autofree char *real = target ? path_resolve(path) : NULL;
    g_autofree char *within = target ? path_place_in(work_tree, target) : NULL;
    return target && !within && !link_may_stay(real);
}

static bool is_made_by_any(const GPtrArray *sides, const char *name)
{
    for (size_t i = 0; i < sides->len; i++) {
        const Tree *tree = ((const Side *)sides->pdata[i])->tree;
        const Item *item = tree->files ? inventory_find(tree->files, name) : NULL;
        if (item && item->origin == ORIGIN_BUILD &&
            !snapshot_has_untracked(tree->recipe->snapshot, name))
            return true;
    }
    return false;
}

static bool is_stray(const char *name, void *data)
{
    const Judging *judging = data;
    Recipe *recipe = judging->recipe;
    const char *work_tree = recipe->snapshot->directory;
    g_autofree char *path = g_build_filename(work_tree, name, NULL);
    if (leads_outside(work_tree, name)) {
        g_ptr_array_add(recipe->outside_links, g_strdup(name));
        return true;
    }
    if (judging->alone || !(untracked_is_compiled(path) || is_made_by_any(judging->earlier, name)))
        return false;
    g_ptr_array_add(recipe->left_out, g_strdup(name));
    return true;
}

void strays_drop(Recipe *recipe, const GPtrArray *earlier, bool alone)
{
    Judging judging = {recipe, earlier, alone};
    if (recipe->snapshot)
        snapshot_drop_untracked(recipe->snapshot, is_stray, &judging);
    if (recipe->overlay)
        snapshot_drop_untracked(recipe->overlay, is_stray, &judging);
}

static bool is_named(const Config *config, const char *name)
{
    g_autofree char *last = g_path_get_basename(name);
    g_autofree char *escaped = g_regex_escape_string(last, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.-])%s(?![\\w.-])", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (size_t i = 0; regex && i < config->specs->len; i++) {
        const Spec *spec = config->specs->pdata[i];
        g_autofree char *line = g_strjoinv(" ", spec->argv);
        // A set-up that names it may well build there.
        if (!g_regex_match(regex, spec->setup ?: "", 0, NULL) &&
            (g_regex_match(regex, line, 0, NULL) ||
             g_regex_match(regex, spec->stdin_path ?: "", 0, NULL)))
            return true;
    }
    return false;
}

bool strays_link(const Workspace *workspace, const Side *side, GError **error)
{
    const GPtrArray *names = side->tree->recipe->outside_links;
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *original = g_build_filename(workspace->work_tree, name, NULL);
        g_autofree char *real = path_resolve(original);
        g_autofree char *path = g_build_filename(side->root, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 || path_below(real, workspace->work_tree) ||
            !path_is_direct(side->root, name) || !is_named(workspace->config, name))
            continue;
        if (!link_make(real, path, error))
            return false;
    }
    return true;
}
