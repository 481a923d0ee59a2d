#include "workspace/recipe.h"

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

char *recipe_digest(const Workspace *workspace, const Recipe *recipe, const char *surroundings)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, recipe->snapshot->digest);
    digest_add(digest, recipe->overlay ? recipe->overlay->digest : NULL);
    for (char **path = recipe->overlay_paths; *path; path++)
        digest_add(digest, *path);
    digest_add(digest, workspace->work_tree);
    digest_add(digest, workspace->dependencies->digest);
    digest_add(digest, surroundings);
    return g_strdup(g_checksum_get_string(digest));
}

static GStrv paths_from_root(const Workspace *workspace, const char *const *names, GError **error)
{
    g_autofree char *home = g_build_filename(workspace->work_tree, workspace->subdirectory, NULL);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (; names && *names; names++) {
        g_autofree char *path = g_canonicalize_filename(*names, home);
        const char *within = path_below(workspace->work_tree, path);
        if (!within || !*within) {
            fail(error, TARE_ERROR_USAGE, "%s is not inside the repository", *names);
            return NULL;
        }
        g_strv_builder_add(paths, within);
    }
    return g_strv_builder_end(paths);
}

Recipe *recipe_new(const Workspace *workspace, const SideRequest *request, GError **error)
{
    g_autoptr(Recipe) recipe = g_rc_box_new0(Recipe);
    recipe->label = g_strdup(request->label);
    recipe->left_out = g_ptr_array_new_with_free_func(g_free);
    recipe->outside_links = g_ptr_array_new_with_free_func(g_free);
    recipe->build = g_strdup(request->build);
    recipe->environment = g_new0(char *, 1);
    if (request->environment)
        strv_extend(&recipe->environment, request->environment);
    if (!workspace->is_repository)
        return g_steal_pointer(&recipe);
    const char *root = workspace->work_tree;
    if (!(recipe->overlay_paths = paths_from_root(workspace, request->overlay, error)) ||
        !(recipe->snapshot = snapshot_take(root, request->commit, workspace->diagnostics, error)) ||
        (*recipe->overlay_paths &&
         !(recipe->overlay = snapshot_take(root, request->overlay_commit, NULL, error))))
        return NULL;
    return g_steal_pointer(&recipe);
}

Recipe *recipe_ref(Recipe *recipe)
{
    return g_rc_box_acquire(recipe);
}

static void recipe_clear(void *data)
{
    Recipe *recipe = data;
    g_free(recipe->label);
    snapshot_free(recipe->snapshot);
    snapshot_free(recipe->overlay);
    g_strfreev(recipe->overlay_paths);
    g_ptr_array_unref(recipe->left_out);
    g_ptr_array_unref(recipe->outside_links);
    g_free(recipe->build);
    g_strfreev(recipe->environment);
}

void recipe_free(Recipe *recipe)
{
    if (recipe)
        g_rc_box_release_full(recipe, recipe_clear);
}
