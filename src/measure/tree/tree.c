#include "measure/tree/tree.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "git/export.h"
#include "measure/environment.h"
#include "measure/tree/dependencies.h"
#include "measure/tree/manifest.h"
#include "measure/tree/python.h"
#include "measure/tree/recipe.h"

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

static Candidate assess(const Workshop *workshop, int slot, const char *recipe)
{
    g_autofree char *path = slot_path(workshop->trees_directory, slot, ".built");
    struct stat status;
    if (stat(path, &status) != 0)
        return (Candidate){slot, slot < USUAL_SLOTS && !workshop->config->incremental, 0};
    int64_t used_ns = status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec;
    return (Candidate){slot, manifest_is_for(path, recipe) ? 2 : 1, used_ns};
}

static int claim_slot(const Workshop *workshop, const char *recipe, Tree *tree, GError **error)
{
    if (!directory_make(workshop->trees_directory, error))
        return -1;
    Candidate candidates[MOST_SLOTS];
    for (int slot = 0; slot < MOST_SLOTS; slot++)
        candidates[slot] = assess(workshop, slot, recipe);
    qsort(candidates, MOST_SLOTS, sizeof *candidates, best_first);
    for (size_t i = 0; i < MOST_SLOTS; i++) {
        if ((tree->lock_fd = try_lock(workshop->trees_directory, candidates[i].slot)) >= 0)
            return candidates[i].slot;
    }
    fail_errno(error, "cannot claim a tree in %s", workshop->trees_directory);
    return -1;
}

static bool build(const Workshop *workshop, Tree *tree, const char *label, GError **error)
{
    if (!workshop->config->build)
        return true;
    g_autofree char *activity = g_strdup_printf("building %s", label);
    workshop->show_progress(activity);
    Command command = {.argv = (char *[]){"/bin/sh", "-ec", workshop->config->build, NULL},
                       .directory = tree->directory};
    g_auto(GStrv) environment =
        environment_relocate(environment_inherited(), workshop->work_tree, tree->root);
    command.environment = environment;

    g_autoptr(GError) cause = NULL;
    if (command_run(&command, &(ProcessOptions){.may_leave_children = true}, &cause))
        return true;
    if (!error_is_users(cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_prefix_error(&cause, "the build ");
    tree->build_failure = g_steal_pointer(&cause);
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

static Tree *tree_new(void)
{
    Tree *tree = g_new0(Tree, 1);
    tree->lock_fd = -1;
    return tree;
}

static bool survey_dependencies(Workshop *workshop, GError **error)
{
    workshop->shared = workshop->shared ?: dependencies_find(workshop, error);
    if (workshop->shared && !workshop->shared_digest)
        workshop->shared_digest =
            recipe_digest_shared(workshop->work_tree, workshop->shared, error);
    return workshop->shared_digest != NULL;
}

void workshop_clear(Workshop *workshop)
{
    g_strfreev(workshop->shared);
    g_free(workshop->shared_digest);
}

Tree *tree_obtain(Workshop *workshop, const Snapshot *snapshot, const char *label, GError **error)
{
    g_autofree char *activity = g_strdup_printf("preparing %s", label);
    workshop->show_progress(activity);
    if (!survey_dependencies(workshop, error))
        return NULL;
    g_autofree char *recipe = recipe_digest(workshop, snapshot);
    g_autoptr(Tree) tree = tree_new();
    int slot = claim_slot(workshop, recipe, tree, error);
    if (slot < 0)
        return NULL;
    tree->root = slot_path(workshop->trees_directory, slot, "");
    tree->directory = g_build_filename(tree->root, workshop->subdirectory, NULL);

    g_autofree char *manifest = slot_path(workshop->trees_directory, slot, ".built");
    tree->reused = manifest_is_for(manifest, recipe) && manifest_restore(manifest, tree->root);
    if (!tree->reused) {
        bool updates = workshop->config->incremental && g_file_test(manifest, G_FILE_TEST_EXISTS);
        if (!tree_remove(manifest, error) || (!updates && !tree_remove(tree->root, error)) ||
            !snapshot_export(snapshot, tree->root, error) ||
            !directory_make(tree->directory, error) ||
            !dependencies_provide(workshop, tree->root, error) ||
            !build(workshop, tree, label, error) ||
            (!tree->build_failure && !manifest_write(manifest, recipe, tree->root, error)))
            return NULL;
    }
    dependencies_check(workshop, tree->root);
    tree->python_path = python_search_path(workshop, tree->root);
    mark_used(manifest);
    return g_steal_pointer(&tree);
}

void tree_renew(const Workshop *workshop, const Snapshot *snapshot)
{
    g_autofree char *recipe = recipe_digest(workshop, snapshot);
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        g_autofree char *manifest = slot_path(workshop->trees_directory, slot, ".built");
        if (manifest_is_for(manifest, recipe))
            mark_used(manifest);
    }
}

Tree *tree_build_in_place(const Workshop *workshop, GError **error)
{
    g_autoptr(Tree) tree = tree_new();
    tree->root = g_strdup(workshop->work_tree);
    tree->directory = g_strdup(workshop->work_tree);
    return build(workshop, tree, "in place", error) ? g_steal_pointer(&tree) : NULL;
}

void tree_free(Tree *tree)
{
    if (!tree)
        return;
    if (tree->lock_fd >= 0)
        close(tree->lock_fd);
    g_clear_error(&tree->build_failure);
    g_free(tree->root);
    g_free(tree->directory);
    g_free(tree->python_path);
    g_free(tree);
}

static WalkStep add_size(G_GNUC_UNUSED const char *path, const struct stat *status, void *bytes,
                         G_GNUC_UNUSED GError **error)
{
    if (S_ISREG(status->st_mode) && status->st_nlink == 1)
        *(int64_t *)bytes += status->st_size;
    return WALK_ON;
}

bool trees_prune(const char *trees_directory, bool dry_run, size_t *count, int64_t *bytes,
                 GError **error)
{
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        g_autofree char *manifest = slot_path(trees_directory, slot, ".built");
        g_autoptr(Tree) tree = tree_new();
        tree->root = slot_path(trees_directory, slot, "");
        if (!g_file_test(tree->root, G_FILE_TEST_EXISTS) ||
            (tree->lock_fd = try_lock(trees_directory, slot)) < 0)
            continue;
        ++*count;
        if (!walk(tree->root, add_size, bytes, error) ||
            (!dry_run && !(tree_remove(manifest, error) && tree_remove(tree->root, error))))
            return false;
    }
    return true;
}
