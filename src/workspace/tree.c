#include "workspace/tree.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "config/shell.h"
#include "git/export.h"
#include "workspace/dependencies.h"
#include "workspace/environment.h"
#include "workspace/manifest.h"
#include "workspace/python.h"
#include "workspace/recipe.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// Slot NN is the directory NN, with NN.lock and, once it is built, NN.built: the recipe's digest
// and a manifest. Slots past the usual number are made only while all others are in use.
enum { USUAL_SLOTS = 4, MOST_SLOTS = 100 };

static char *slot_path(const char *trees_directory, int slot, const char *ending)
{
    return g_strdup_printf("%s/%02d%s", trees_directory, slot, ending);
}

// The descriptor that holds the slot's lock, or -1.
static int try_lock(const char *trees_directory, int slot)
{
    g_autofree char *path = slot_path(trees_directory, slot, ".lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

typedef struct {
    int slot;
    int fitness;     // 2 if it holds this very build, 1 if it is free to take
    int64_t used_ns; // when it last was
} Candidate;

static int best_first(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->fitness != b->fitness)
        return b->fitness - a->fitness;
    return a->used_ns != b->used_ns ? (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns)
                                    : a->slot - b->slot;
}

static Candidate assess(const Workspace *workspace, int slot, const char *recipe)
{
    g_autofree char *path = slot_path(workspace->trees_directory, slot, ".built");
    struct stat status;
    if (stat(path, &status) != 0)
        return (Candidate){slot, slot < USUAL_SLOTS && !workspace->config->incremental, 0};
    int64_t used_ns = status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec;
    return (Candidate){slot, manifest_is_for(path, recipe) ? 2 : 1, used_ns};
}

static int claim_slot(const Workspace *workspace, const char *recipe, Tree *tree, GError **error)
{
    if (!directory_make(workspace->trees_directory, error))
        return -1;
    Candidate candidates[MOST_SLOTS];
    for (int slot = 0; slot < MOST_SLOTS; slot++)
        candidates[slot] = assess(workspace, slot, recipe);
    qsort(candidates, MOST_SLOTS, sizeof *candidates, best_first);
    for (size_t i = 0; i < MOST_SLOTS; i++) {
        if ((tree->lock_fd = try_lock(workspace->trees_directory, candidates[i].slot)) >= 0)
            return candidates[i].slot;
    }
    fail_errno(error, "cannot claim a tree in %s", workspace->trees_directory);
    return -1;
}

static bool build(const Workspace *workspace, Side *side, GError **error)
{
    const Recipe *recipe = side->tree->recipe;
    if (!recipe->build)
        return true;
    g_autofree char *activity = g_strdup_printf("building %s", recipe->label);
    workspace->show_progress(activity);
    g_auto(GStrv) words = shell_words(recipe->build, SHELL_STEP);
    Command command = {.argv = words, .directory = side->directory};
    g_auto(GStrv) environment = environment_relocate(
        environment_add(environment_inherited(), recipe->environment), side->work_tree, side->root);
    command.environment = environment;

    g_autoptr(GError) cause = NULL;
    side->tree->built.from_ns = file_clock_next_ns();
    bool built = command_run(&command, &(ProcessOptions){.may_leave_children = true}, &cause);
    side->tree->built.until_ns = file_clock_next_ns();
    if (built)
        return true;
    if (!error_is_users(cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_prefix_error(&cause, "the build ");
    side->build_failure = g_steal_pointer(&cause);
    return true;
}

// The file system's own clock is too coarse to order trees used in quick succession.
static void mark_used(const char *manifest)
{
    struct timespec now[2];
    clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    utimensat(AT_FDCWD, manifest, now, 0);
}

static bool survey_dependencies(Workspace *workspace, GError **error)
{
    workspace->shared = workspace->shared ?: dependencies_find(workspace, error);
    if (workspace->shared && !workspace->shared_digest)
        workspace->shared_digest =
            recipe_digest_shared(workspace->work_tree, workspace->shared, error);
    return workspace->shared_digest != NULL;
}

static bool make(const Workspace *workspace, Side *side, bool updates, GError **error)
{
    const Tree *tree = side->tree;
    const Recipe *recipe = tree->recipe;
    g_autofree char *digest = recipe_digest(workspace, recipe);
    return tree_remove(tree->manifest, error) && (updates || tree_remove(side->root, error)) &&
           snapshot_export(recipe->snapshot, side->root, error) &&
           (!recipe->overlay ||
            snapshot_overlay(recipe->overlay, recipe->overlay_paths, side->root, error)) &&
           directory_make(side->directory, error) &&
           dependencies_provide(workspace, side->root, error) && build(workspace, side, error) &&
           (side->build_failure || manifest_write(tree->manifest, digest, side->root, error));
}

bool tree_obtain_take(Workspace *workspace, Recipe *recipe, Side *side, GError **error)
{
    Tree *tree = side->tree = g_new0(Tree, 1);
    *tree = (Tree){.recipe = recipe, .lock_fd = -1};
    if (!recipe->snapshot) {
        side->root = g_strdup(workspace->work_tree);
        side->directory = g_strdup(workspace->work_tree);
        return build(workspace, side, error);
    }
    g_autofree char *activity = g_strdup_printf("preparing %s", recipe->label);
    workspace->show_progress(activity);
    if (!survey_dependencies(workspace, error))
        return false;
    g_autofree char *digest = recipe_digest(workspace, recipe);
    int slot = claim_slot(workspace, digest, tree, error);
    if (slot < 0)
        return false;
    side->work_tree = g_strdup(workspace->work_tree);
    side->root = slot_path(workspace->trees_directory, slot, "");
    side->directory = g_build_filename(side->root, workspace->subdirectory, NULL);
    tree->manifest = slot_path(workspace->trees_directory, slot, ".built");

    side->reused =
        manifest_is_for(tree->manifest, digest) && manifest_restore(tree->manifest, side->root);
    bool updates =
        workspace->config->incremental && g_file_test(tree->manifest, G_FILE_TEST_EXISTS);
    if (!side->reused && !make(workspace, side, updates, error))
        return false;
    dependencies_check(workspace, side->root);
    side->python_path = python_search_path(workspace, side->root);
    mark_used(tree->manifest);
    return true;
}

bool tree_rebuild(Workspace *workspace, Side *side, bool *differs, GError **error)
{
    g_autofree char *before = manifest_contents(side->tree->manifest, side->root);
    side->reused = false;
    if (!make(workspace, side, false, error))
        return false;
    g_autofree char *after = manifest_contents(side->tree->manifest, side->root);
    *differs |= !after || g_strcmp0(before, after) != 0;
    return true;
}

void tree_renew(const Workspace *workspace, const Recipe *recipe)
{
    g_autofree char *digest = recipe_digest(workspace, recipe);
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        g_autofree char *manifest = slot_path(workspace->trees_directory, slot, ".built");
        if (manifest_is_for(manifest, digest))
            mark_used(manifest);
    }
}

void tree_forget(const Tree *tree)
{
    tree_remove(tree->manifest, NULL);
}

void tree_free(Tree *tree)
{
    if (!tree)
        return;
    if (tree->lock_fd >= 0)
        close(tree->lock_fd);
    recipe_free(tree->recipe);
    g_free(tree->manifest);
    g_free(tree);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

static WalkStep add_size(G_GNUC_UNUSED const char *path, const struct stat *status, void *bytes,
                         G_GNUC_UNUSED GError **error)
{
    if (S_ISREG(status->st_mode) && status->st_nlink == 1)
        *(int64_t *)bytes += status->st_size;
    return WALK_ON;
}

bool workspace_prune(const char *store, bool dry_run, size_t *count, int64_t *bytes, GError **error)
{
    g_autofree char *trees_directory = g_build_filename(store, "trees", NULL);
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        g_autofree char *manifest = slot_path(trees_directory, slot, ".built");
        g_autoptr(Tree) tree = g_new0(Tree, 1);
        tree->lock_fd = -1;
        g_autofree char *root = slot_path(trees_directory, slot, "");
        if (!g_file_test(root, G_FILE_TEST_EXISTS) ||
            (tree->lock_fd = try_lock(trees_directory, slot)) < 0)
            continue;
        ++*count;
        if (!walk(root, add_size, bytes, error) ||
            (!dry_run && !(tree_remove(manifest, error) && tree_remove(root, error))))
            return false;
    }
    return true;
}
