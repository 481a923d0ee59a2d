// Chooses the `build` of each side, and checks the sides against each other.
#include "workspace/workspace.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "git/git.h"
#include "workspace/lock_files.h"
#include "workspace/relocation.h"
#include "workspace/side.h"
#include "workspace/strays.h"
#include "workspace/tree.h"

#include <string.h>

Workspace *workspace_new(const char *repository, const char *home, const char *store,
                         const Config *config, void (*show_progress)(const char *activity))
{
    Workspace *workspace = g_new0(Workspace, 1);
    *workspace =
        (Workspace){.store = g_strdup(store),
                    .work_tree = g_strdup(repository ?: home),
                    .subdirectory = g_strdup(path_below(repository ?: home, home)),
                    .is_repository = repository != NULL,
                    .config = config,
                    .diagnostics = config->diagnostics,
                    .show_progress = show_progress,
                    .fresh = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    if (!workspace)
        return;
    g_free(workspace->store);
    g_free(workspace->work_tree);
    g_free(workspace->subdirectory);
    dependencies_free(workspace->dependencies);
    slots_close(workspace->slots);
    g_hash_table_unref(workspace->fresh);
    g_free(workspace);
}

// NULL if the commit has none that can be read.
static Config *config_at(const Workspace *workspace, const char *commit)
{
    if (!commit)
        return NULL;
    g_autofree char *path = g_build_filename(workspace->subdirectory, "tare.yml", NULL);
    g_autofree char *object = g_strconcat(commit, ":", path, NULL);
    g_autoptr(Command) command =
        git_command(workspace->work_tree, GIT_WORDS("cat-file", "blob", object));
    g_autoptr(GString) bytes = command_output(command, NULL);
    g_autofree char *text = bytes ? text_decode(bytes->str, bytes->len, NULL) : NULL;
    return text ? config_parse(text, "tare.yml", NULL) : NULL;
}

// An overlay brings the head's benchmarks, which the head's `build` makes.
static const char *first_build(const Workspace *workspace, const SideRequest *request,
                               const Config *own)
{
    if (request->build)
        return request->build;
    return own && own->build && !request->overlay ? own->build : workspace->config->build;
}

static Side *build_with(Workspace *workspace, SideRequest request, const char *build,
                        GError **error)
{
    request.build = build;
    g_autoptr(Side) side = side_new(request.environment, error);
    Recipe *recipe = side ? recipe_new(workspace, &request, error) : NULL;
    if (!recipe)
        return NULL;
    strays_drop(recipe, workspace->built, workspace->builds_alone);
    if (recipe->snapshot) {
        side->commit = g_strdup(recipe->snapshot->commit);
        side->dirty = snapshot_is_dirty(recipe->snapshot);
        side->sources = g_strdup(recipe->snapshot->tracked_digest);
    }
    return tree_obtain_take(workspace, recipe, side, error) ? g_steal_pointer(&side) : NULL;
}

static bool declares_all_benchmarks(const Workspace *workspace, const Side *side)
{
    g_autoptr(GHashTable) commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < side->own->specs->len; i++)
        g_hash_table_add(commands, g_strjoinv("\n", ((Spec *)side->own->specs->pdata[i])->argv));
    for (size_t i = 0; i < workspace->config->specs->len; i++) {
        g_autofree char *command =
            g_strjoinv("\n", ((Spec *)workspace->config->specs->pdata[i])->argv);
        if (!g_hash_table_contains(commands, command))
            return false;
    }
    return true;
}

static void warn_of_other_build(const Workspace *workspace, const SideRequest *request,
                                const char *subject, const char *reason)
{
    diagnostics_warn(workspace->diagnostics, "base-build", subject, NULL, "%s %s", request->label,
                     reason);
}

static void keep_fallback_take(const Workspace *workspace, const SideRequest *request, Side *side,
                               Side *fallback)
{
    bool needed = false;
    side->fallback = fallback;
    for (size_t i = 0; i < workspace->config->specs->len; i++) {
        const Spec *spec = workspace->config->specs->pdata[i];
        if (side_for(side, spec) == side)
            continue;
        needed = true;
        warn_of_other_build(workspace, request, spec->name,
                            "does not make this with its own `build`, so the head's was used");
    }
    if (!needed)
        g_clear_pointer(&side->fallback, side_free);
}

// A revision is built by its own `build`, so that a change to that is measured, and by the head's
// only where its own cannot make a benchmark.
static Side *build_side(Workspace *workspace, const SideRequest *request, GError **error)
{
    g_autoptr(Config) own = config_at(workspace, request->commit);
    const char *first = first_build(workspace, request, own);
    g_autoptr(Side) side = build_with(workspace, *request, first, error);
    if (!side)
        return NULL;
    side->own = g_steal_pointer(&own);
    if (!side->own || request->build || request->overlay ||
        g_strcmp0(side->own->build, workspace->config->build) == 0 ||
        (!side->build_failure && (!side->own->build || declares_all_benchmarks(workspace, side))))
        return g_steal_pointer(&side);

    const char *second = side->own->build ? workspace->config->build : NULL;
    // Leaving out a build that fails would pass a broken revision.
    if (side->own->build && !second)
        return g_steal_pointer(&side);
    g_autoptr(Side) other = build_with(workspace, *request, second, error);
    if (!other)
        return NULL;
    if (other->build_failure)
        return g_steal_pointer(&side);
    if (!side->build_failure) {
        keep_fallback_take(workspace, request, side, g_steal_pointer(&other));
        return g_steal_pointer(&side);
    }
    warn_of_other_build(workspace, request, NULL,
                        second ? "fails with its own `build`, so the head's was used"
                               : "has no `build` and fails with the head's, so it was not built");
    other->own = g_steal_pointer(&side->own);
    return g_steal_pointer(&other);
}

static bool describes_build(const char *path)
{
    static const char *const NAMES[] = {"Makefile",
                                        "makefile",
                                        "GNUmakefile",
                                        "Makefile.am",
                                        "Makefile.in",
                                        "*.mk",
                                        "configure.ac",
                                        "*.cmake",
                                        "CMakeLists.txt",
                                        "CMakePresets.json",
                                        "meson.build",
                                        "meson.options",
                                        "meson_options.txt",
                                        "build.ninja",
                                        "BUILD",
                                        "BUILD.bazel",
                                        "Cargo.toml",
                                        "Cargo.lock",
                                        "go.mod",
                                        "go.sum",
                                        "package.json",
                                        "package-lock.json",
                                        "pnpm-lock.yaml",
                                        "yarn.lock",
                                        "tsconfig*.json",
                                        "pyproject.toml",
                                        "setup.py",
                                        "setup.cfg",
                                        "uv.lock",
                                        "requirements*.txt",
                                        "pom.xml",
                                        "*.gradle",
                                        "*.gradle.kts",
                                        "build.zig",
                                        "justfile"};
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (text_matches(NAMES[i], name))
            return true;
    }
    return false;
}

// The head's new files and its changed descriptions of the build, relative to tare.yml.
static GStrv additions_of_head(const Workspace *workspace, const char *base, const char *head)
{
    const char *root = workspace->work_tree;
    g_auto(GStrv) changes = git_list(root,
                                     GIT_WORDS(head ? "diff-tree" : "diff-index", "-r", "-z",
                                               "--name-status", base, head ?: "--"),
                                     NULL);
    g_auto(GStrv) untracked =
        head ? NULL
             : git_list(root, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"), NULL);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (char **change = changes; change && change[0] && change[1]; change += 2) {
        if (*change[0] == 'A' || (*change[0] == 'M' && describes_build(change[1])))
            g_strv_builder_add(paths, change[1]);
    }
    if (untracked)
        g_strv_builder_addv(paths, (const char **)untracked);
    GStrv list = g_strv_builder_end(paths);
    for (char **path = list; *path; path++) {
        g_autofree char *relative = *path;
        *path = g_build_filename(root, relative, NULL);
    }
    return list;
}

// A change that brings tare.yml brings the benchmarks too, and its `build` may fail without them.
// That is shown by trial: the old sources do build once they have the change's additions.
static bool check_predates(Workspace *workspace, SideRequest request, Side *side,
                           const SideRequest *head, GError **error)
{
    g_auto(GStrv) additions = additions_of_head(workspace, request.commit, head->commit);
    request.overlay = (const char **)additions;
    request.overlay_commit = head->commit;
    g_autoptr(Side) trial =
        build_with(workspace, request, request.build ?: workspace->config->build, error);
    if (!trial)
        return false;
    side->predates_benchmarks = !trial->build_failure;
    return true;
}

static void check_absolute_paths(const Workspace *workspace, const Side *head)
{
    for (size_t i = 0; i < workspace->config->specs->len; i++) {
        const Spec *spec = workspace->config->specs->pdata[i];
        g_autofree char *line = g_strjoinv(" ", spec->argv);
        g_autofree char *missing = relocation_find_missing(head, line);
        if (missing && !spec->setup)
            diagnostics_warn(workspace->diagnostics, "absolute-path", missing,
                             "have `build` make it or, if it is data, list it under `share`",
                             "a benchmark names this by its absolute path and git does not track "
                             "it, so all sides use the one in your work tree");
    }
}

GPtrArray *workspace_build(Workspace *workspace, const SideRequest *requests, size_t count,
                           GError **error)
{
    g_assert(count >= 1 && count <= WORKSPACE_MOST_SIDES);
    g_autoptr(GPtrArray) sides = g_ptr_array_new_with_free_func((GDestroyNotify)side_free);
    workspace->built = sides;
    workspace->builds_alone = count == 1;
    for (size_t i = 0; i < count; i++) {
        Side *side = build_side(workspace, &requests[i], error);
        if (!side)
            return NULL;
        g_ptr_array_add(sides, side);
    }
    const Side *head = sides->pdata[count - 1];
    for (size_t i = 0; i + 1 < count && !head->build_failure; i++) {
        Side *side = sides->pdata[i];
        if (side->build_failure && !side->own && requests[i].commit && !requests[i].overlay &&
            !check_predates(workspace, requests[i], side, &requests[count - 1], error))
            return NULL;
    }
    for (size_t i = 0; i + 1 < count; i++)
        lock_files_check(workspace, sides->pdata[i], head);
    if (count > 1 && !head->build_failure)
        check_absolute_paths(workspace, head);
    return g_steal_pointer(&sides);
}

bool workspace_rebuild(Workspace *workspace, Side *side, bool *differs, GError **error)
{
    *differs = false;
    for (; side; side = side->fallback) {
        if (side->reused && !tree_rebuild(workspace, side, differs, error))
            return false;
    }
    return true;
}

void workspace_renew(Workspace *workspace, const char *commit)
{
    g_autoptr(Config) own = config_at(workspace, commit);
    SideRequest request = {.commit = commit};
    request.build = first_build(workspace, &request, own);
    g_autoptr(Recipe) recipe = recipe_new(workspace, &request, NULL);
    if (recipe)
        tree_renew(workspace, recipe);
}
