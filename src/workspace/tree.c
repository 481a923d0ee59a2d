#include "workspace/tree.h"

#include "base/copy.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "config/shell.h"
#include "git/export.h"
#include "workspace/cargo.h"
#include "workspace/copies.h"
#include "workspace/environment.h"
#include "workspace/lineage.h"
#include "workspace/manifest.h"
#include "workspace/python.h"
#include "workspace/relocation.h"
#include "workspace/side.h"
#include "workspace/strays.h"
#include "workspace/surroundings.h"

#include <unistd.h>

// Past either, to copy the dependencies into an empty slot costs more than a kept build saves.
enum { FEW_FILES = 2000, FEW_BYTES = 64 << 20 };

static char *beside(const Tree *tree, const char *ending)
{
    return g_strconcat(tree->place, ending, NULL);
}

static void show(const Workspace *workspace, const char *verb, const Recipe *recipe)
{
    g_autofree char *activity = g_strdup_printf("%s %s", verb, recipe->label);
    workspace->show_progress(activity);
}

// Its TMPDIR outlasts the side's: a compiler's daemon, once started, goes on using it.
static Command *build_command(const Side *side)
{
    const Recipe *recipe = side->tree->recipe;
    g_autofree char *script = relocate(side, recipe->build, KEEP_NONE);
    Command *command = g_new0(Command, 1);
    command->argv = shell_words(script, SHELL_STEP);
    command->directory = g_strdup(side->directory);
    command->environment = relocate_environment(
        side, environment_add(environment_inherited(), recipe->environment), KEEP_NONE);
    if (side->work_tree) {
        g_autofree char *temporary = beside(side->tree, SLOT_TEMPORARY);
        command_setenv(command, "TMPDIR", temporary);
    }
    return command;
}

static void explain_failed_build(const Workspace *workspace, const Side *side)
{
    const Recipe *recipe = side->tree->recipe;
    g_autofree char *missing = relocation_find_missing(side, recipe->build);
    const GPtrArray *untracked = recipe->left_out->len ? recipe->left_out : recipe->outside_links;
    if (missing || untracked->len)
        diagnostics_warn(workspace->diagnostics, "not-shared", missing ?: untracked->pdata[0],
                         "if the build needs it, add it to git or list it under `share`",
                         "git does not track this, and tare's copy of the tree does not have it");
}

static bool build(const Workspace *workspace, Side *side, GError **error)
{
    Tree *tree = side->tree;
    if (!tree->recipe->build)
        return true;
    show(workspace, "building", tree->recipe);
    g_autoptr(Command) command = build_command(side);
    g_autoptr(GError) cause = NULL;
    ProcessOptions options = {.may_leave_children = true, .ends_with_tare = true};
    tree->built.from_ns = file_clock_next_ns();
    bool built = command_run(command, &options, &cause);
    tree->built.until_ns = file_clock_next_ns();
    if (built)
        return true;
    if (error_is_users(cause))
        g_prefix_error(&cause, "the build ");
    side_check_disk(side, cause);
    if (!error_is_users(cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    side->build_failure = g_steal_pointer(&cause);
    explain_failed_build(workspace, side);
    return true;
}

static bool export_files(const Side *side, GPtrArray *unavailable, GError **error)
{
    const Recipe *recipe = side->tree->recipe;
    return snapshot_export(recipe->snapshot, side->root, unavailable, error) &&
           (!recipe->overlay ||
            snapshot_overlay(recipe->overlay, recipe->overlay_paths, side->root, error)) &&
           directory_make(side->directory, error);
}

// Returns the tree's copies of dependencies.
static Inventory *lay_out(const Workspace *workspace, const Side *side, bool updates,
                          GPtrArray *unavailable, GError **error)
{
    g_autofree char *record = beside(side->tree, SLOT_COPIES);
    g_autofree char *temporary = beside(side->tree, SLOT_TEMPORARY);
    g_autoptr(Inventory) recorded = inventory_read(record);
    g_autoptr(Inventory) copies = copies_keep(workspace, side->root, recorded, updates, error);
    bool laid = copies && tree_remove(temporary, error) && directory_make(temporary, error) &&
                export_files(side, unavailable, error) &&
                copies_complete(workspace, side->root, copies, error) &&
                inventory_write(copies, record, error);
    return laid ? g_steal_pointer(&copies) : NULL;
}

static void warn_of_unavailable(const Workspace *workspace, const Side *side, const char *path)
{
    const char *name = path_below(side->root, path);
    const char *label = side->tree->recipe->label;
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        diagnostics_warn(workspace->diagnostics, "lfs-missing", name,
                         "if it is needed, run `git lfs fetch --all`",
                         "Git LFS cannot download this file for %s, where reading it will fail",
                         label);
    else
        diagnostics_warn(
            workspace->diagnostics, "submodule-missing", name,
            "if the build needs it, check that revision out once and run `git submodule "
            "update --init --recursive`",
            "git cannot fetch this submodule of %s, so tare leaves it empty", label);
}

// A revision's own settings for Cargo reach its dependencies' build scripts, which may not say so.
static char *cargo_key(const Side *side, const char *surroundings)
{
    const char *const directories[] = {side->root, side->directory};
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, surroundings);
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *path = g_build_filename(directories[i], ".cargo", "config.toml", NULL);
        digest_add_file(digest, path);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static bool make(const Workspace *workspace, Side *side, bool updates, GError **error)
{
    Tree *tree = side->tree;
    g_autofree char *surroundings = surroundings_digest(workspace, tree->recipe);
    g_autofree char *key = recipe_digest(workspace, tree->recipe, surroundings);
    g_autofree char *manifest = beside(tree, SLOT_MANIFEST);
    g_autoptr(GPtrArray) unavailable = g_ptr_array_new_with_free_func(g_free);
    g_clear_pointer(&tree->by_stem, g_hash_table_unref);
    g_clear_pointer(&tree->files, inventory_free);
    tree_forget(tree);
    g_autoptr(Inventory) copies = lay_out(workspace, side, updates, unavailable, error);
    if (!copies) {
        side_check_disk(side, error ? *error : NULL);
        return false;
    }
    for (size_t i = 0; i < unavailable->len; i++)
        warn_of_unavailable(workspace, side, unavailable->pdata[i]);
    g_autofree char *seed = cargo_key(side, surroundings);
    if (!updates)
        cargo_seed(workspace, seed, side->root);
    if (tree->recipe->build && !workspace->config->incremental)
        lineage_mark_unread(side->root);
    if (!build(workspace, side, error))
        return false;
    if (side->build_failure)
        return true;
    if (!(tree->files = manifest_take(key, side->root, tree->built, copies, error)))
        return false;
    g_hash_table_insert(workspace->fresh, g_strdup(key), g_strdup(tree->place));
    cargo_harvest(workspace, seed, side->root, tree->files);
    if (unavailable->len > 0 || inventory_write(tree->files, manifest, error))
        return true;
    side_check_disk(side, error ? *error : NULL);
    return false;
}

static bool reuse(Side *side, const char *key)
{
    Tree *tree = side->tree;
    g_autofree char *path = beside(tree, SLOT_MANIFEST);
    g_autoptr(Inventory) manifest = inventory_has_key(path, key) ? inventory_read(path) : NULL;
    if (!manifest || !g_str_equal(manifest->key, key) || !manifest_restore(manifest, side->root))
        return false;
    tree->built = manifest->period;
    tree->files = g_steal_pointer(&manifest);
    return true;
}

// What a side has apart from its manifest's files.
static bool finish(const Workspace *workspace, Side *side, GError **error)
{
    g_autofree char *temporary = beside(side->tree, SLOT_TEMPORARY);
    python_redirect(workspace, side);
    return strays_link(workspace, side, error) && copy_directory(temporary, side->temporary, error);
}

static bool claim(Workspace *workspace, Side *side, const char *key, GError **error)
{
    const Dependencies *dependencies = workspace->dependencies;
    bool recycles = workspace->config->incremental || dependencies->entries->len > FEW_FILES ||
                    dependencies->bytes > FEW_BYTES;
    int slot = slots_claim(workspace->slots, key, recycles, &side->tree->lock_fd, error);
    if (slot < 0)
        return false;
    side->tree->place = slot_path(workspace->slots->directory, slot, "");
    side->work_tree = g_strdup(workspace->work_tree);
    side->root = g_strdup(side->tree->place);
    side->directory = g_build_filename(side->root, workspace->subdirectory, NULL);
    return true;
}

static char *key_of(const Workspace *workspace, const Recipe *recipe)
{
    g_autofree char *surroundings = surroundings_digest(workspace, recipe);
    return recipe_digest(workspace, recipe, surroundings);
}

static bool open_workspace(Workspace *workspace, GError **error)
{
    if (!workspace->slots)
        workspace->slots = slots_open(workspace->store, workspace->work_tree, error);
    if (workspace->slots && !workspace->dependencies)
        workspace->dependencies = dependencies_survey(workspace, error);
    return workspace->dependencies != NULL;
}

static bool obtain_take(Workspace *workspace, Recipe *recipe, Side *side, bool may_reuse,
                        GError **error)
{
    Tree *tree = side->tree = g_new0(Tree, 1);
    *tree = (Tree){.workspace = workspace,
                   .recipe = recipe,
                   .lock_fd = -1,
                   .installed_copies = g_ptr_array_new_with_free_func(g_free)};
    if (!recipe->snapshot) {
        side->root = g_strdup(workspace->work_tree);
        side->directory = g_strdup(workspace->work_tree);
        return build(workspace, side, error);
    }
    show(workspace, "preparing", recipe);
    if (!open_workspace(workspace, error))
        return false;
    const char *key = tree->key = key_of(workspace, recipe);
    if (!claim(workspace, side, key, error))
        return false;
    g_autofree char *manifest = beside(tree, SLOT_MANIFEST);
    bool updates =
        may_reuse && workspace->config->incremental && g_file_test(manifest, G_FILE_TEST_EXISTS);
    if (may_reuse && reuse(side, key))
        side->reused = g_strcmp0(g_hash_table_lookup(workspace->fresh, key), tree->place) != 0;
    else if (!make(workspace, side, updates, error))
        return false;
    slots_renew(workspace->slots, key);
    return finish(workspace, side, error);
}

bool tree_obtain_take(Workspace *workspace, Recipe *recipe, Side *side, GError **error)
{
    return obtain_take(workspace, recipe, side, true, error);
}

Side *tree_repeat(const Side *side, bool may_reuse, GError **error)
{
    Tree *tree = side->tree;
    g_autoptr(Side) spare = side_new((const char *const *)side->environment, error);
    if (!spare || !obtain_take(tree->workspace, recipe_ref(tree->recipe), spare, may_reuse, error))
        return NULL;
    tree->built_again = spare->tree->built;
    if (!may_reuse)
        tree_forget(spare->tree);
    return g_steal_pointer(&spare);
}

bool tree_rebuild(Workspace *workspace, Side *side, bool *differs, GError **error)
{
    Tree *tree = side->tree;
    g_autofree char *before = tree->files ? manifest_contents(tree->files, side->root) : NULL;
    side->reused = false;
    g_clear_error(&side->build_failure);
    if (!make(workspace, side, false, error))
        return false;
    g_autofree char *after = tree->files ? manifest_contents(tree->files, side->root) : NULL;
    *differs |= g_strcmp0(before, after) != 0;
    return finish(workspace, side, error);
}

void tree_renew(const Workspace *workspace, const Recipe *recipe)
{
    g_autofree char *key = key_of(workspace, recipe);
    slots_renew(workspace->slots, key);
}

void tree_forget(const Tree *tree)
{
    g_autofree char *manifest = beside(tree, SLOT_MANIFEST);
    unlink(manifest);
}

void tree_free(Tree *tree)
{
    if (!tree)
        return;
    if (tree->lock_fd >= 0)
        close(tree->lock_fd);
    recipe_free(tree->recipe);
    inventory_free(tree->files);
    g_ptr_array_unref(tree->installed_copies);
    g_clear_pointer(&tree->by_stem, g_hash_table_unref);
    g_free(tree->key);
    g_free(tree->place);
    g_free(tree);
}
