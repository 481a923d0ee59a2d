#include "workspace/recipe.h"

#include "base/copy.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "workspace/dependencies.h"
#include "workspace/environment.h"

#include <string.h>

// A build may read any variable, so all count but those that differ between terminals and CI jobs.
static bool is_volatile(const char *variable, const char *build)
{
    static const char *const PATTERNS[] = {
        "_",        "PWD",           "OLDPWD",         "SHLVL",   "TERM*",      "COLUMNS",
        "LINES",    "*COLOR*",       "SSH_*",          "TMUX*",   "STY",        "WINDOW*",
        "*DISPLAY", "XDG_*",         "DBUS_*",         "GPG_*",   "VSCODE*",    "GITHUB_*",
        "RUNNER_*", "ACTIONS_*",     "CI_*",           "SLURM_*", "PARALLEL_*", "TARE_*",
        "GIT_*",    "INVOCATION_ID", "JOURNAL_STREAM", "HOSTNAME"};
    g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
    for (size_t i = 0; i < G_N_ELEMENTS(PATTERNS); i++) {
        if (text_matches(PATTERNS[i], name))
            return strlen(name) < 4 || !strstr(build, name);
    }
    return false;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_environment(GChecksum *digest, const char *build)
{
    g_auto(GStrv) environment = environment_inherited();
    qsort(environment, g_strv_length(environment), sizeof *environment, by_name);
    for (char **variable = environment; *variable; variable++) {
        if (!is_volatile(*variable, build))
            digest_add(digest, *variable);
    }
}

static void add_stamp(GChecksum *digest, const char *path)
{
    struct stat status;
    g_autofree char *stamp = path && stat(path, &status) == 0 ? file_stamp(&status) : NULL;
    digest_add(digest, stamp);
}

// The loader's cache is rewritten whenever a library is installed or upgraded.
static void add_tools(GChecksum *digest)
{
    static const char *const TOOLS[] = {"cc", "c++", "gcc",  "clang", "ld",     "rustc",
                                        "go", "zig", "node", "javac", "python3"};
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i++) {
        g_autofree char *path = g_find_program_in_path(TOOLS[i]);
        add_stamp(digest, path);
    }
    add_stamp(digest, "/etc/ld.so.cache");
    // rustup changes the compiler behind a proxy that stays the same.
    g_autofree char *rustup = g_build_filename(g_get_home_dir(), ".rustup", "update-hashes", NULL);
    add_stamp(digest, rustup);
}

static WalkStep add_dependency(const char *path, const struct stat *status, void *digest,
                               G_GNUC_UNUSED GError **error)
{
    if (dependencies_is_cache(path))
        return WALK_PAST;
    digest_add(digest, path);
    if (!S_ISDIR(status->st_mode))
        add_stamp(digest, path);
    return WALK_ON;
}

char *recipe_digest_shared(const char *work_tree, GStrv shared, GError **error)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (char **name = shared; *name; name++) {
        g_autofree char *path = g_build_filename(work_tree, *name, NULL);
        if (!walk(path, add_dependency, digest, error))
            return NULL;
    }
    return g_strdup(g_checksum_get_string(digest));
}

char *recipe_digest(const Workspace *workspace, const Recipe *recipe)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, recipe->snapshot->digest);
    digest_add(digest, recipe->overlay ? recipe->overlay->digest : NULL);
    for (char **path = recipe->overlay_paths; *path; path++)
        digest_add(digest, *path);
    digest_add(digest, workspace->trees_directory);
    digest_add(digest, workspace->subdirectory);
    digest_add(digest, recipe->build);
    for (char **variable = recipe->environment; *variable; variable++)
        digest_add(digest, *variable);
    add_environment(digest, recipe->build ?: "");
    add_tools(digest);
    digest_add(digest, workspace->shared_digest);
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
    g_autoptr(Recipe) recipe = g_new0(Recipe, 1);
    recipe->label = g_strdup(request->label);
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

void recipe_free(Recipe *recipe)
{
    if (!recipe)
        return;
    g_free(recipe->label);
    snapshot_free(recipe->snapshot);
    snapshot_free(recipe->overlay);
    g_strfreev(recipe->overlay_paths);
    g_free(recipe->build);
    g_strfreev(recipe->environment);
    g_free(recipe);
}
