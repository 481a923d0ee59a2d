#include "workspace/foreign_code.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/lineage.h"
#include "workspace/manifest.h"
#include "workspace/places.h"
#include "workspace/relocation.h"
#include "workspace/remaking.h"
#include "workspace/tree.h"

#include <string.h>

// Larger data that is made only once is a download.
enum { LARGEST_REMADE_BYTES = 64 << 20 };
enum { LONGEST_BUILD_S = 3600 };

static bool refuse_product(const Use *use, GError **error)
{
    static const char *const STEPS[] = {"build", "set-up", "run"};
    static const char *const CURES[] = {
        "have each side build and install into its own tree, by a relative path",
        "have each side keep it in its own tree or in $TMPDIR",
        "have each side keep its cache in its own tree, in $TMPDIR or under $HOME"};
    Maker maker = use->product.maker;
    return use_refuse(use, error,
                      "which the %s of %s made; %s, or, if it is one input for all, "
                      "remove it and make it before tare starts",
                      STEPS[maker],
                      use->maker ? use->maker->side->tree->recipe->label : "another side",
                      CURES[maker]);
}

static bool check_other_trees(const Use *use, const Stage *stages, size_t count, GError **error)
{
    const Side *side = use->stage->side;
    for (const Stage *other = stages; other < stages + count; other++) {
        const char *name = path_below(other->side->root, use->path);
        if (!name)
            continue;
        tree_forget(side->tree);
        tree_forget(other->side->tree);
        if (!lineage_is_copy(use->path, side->root, name))
            return use_refuse(use, error,
                              "in the tree of %s; have each side build and install into its own "
                              "tree, by a relative path",
                              other->side->tree->recipe->label);
    }
    return true;
}

static bool check_work_tree(const Use *use, GError **error)
{
    const Side *side = use->stage->side;
    const char *within = path_below(side->work_tree, use->path);
    if (!within || strstr(use->path, "/.git/") || lineage_is_copy(use->path, side->root, within))
        return true;
    if (directory_has(side->root, within))
        return use_refuse(use, error,
                          "in your work tree, in place of its own; have the benchmark find it by a "
                          "relative path");
    // Some file systems make every file executable.
    bool is_own_code = use->is_code && !use->is_tools &&
                       (path_is_code(use->path, 0) || lineage_is_program(use->path));
    return !is_own_code ||
           use_refuse(use, error,
                      "in your work tree, where git does not track it; have `build` make it or, if "
                      "it is the same for all revisions, list it under `share`");
}

static bool check_cargo_target(const Use *use, GError **error)
{
    g_autofree char *target = use->is_code ? relocation_cargo_target(use->stage->side) : NULL;
    g_autofree char *real = target ? path_resolve(target) : NULL;
    return !real || !path_below(real, use->path) ||
           use_refuse(use, error,
                      "in your CARGO_TARGET_DIR; each side builds into target/ in its own tree, so "
                      "use that");
}

static bool check_lineage(const Use *use, const Stage *stages, size_t count, GError **error)
{
    if (!use->is_code || use->status.stx_size == 0 || path_is_packaged(use->path))
        return true;
    for (const Stage *other = stages; other < stages + count; other++) {
        const char *changed =
            other == use->stage
                ? NULL
                : lineage_find_change(use->path, use->stage->side, other->side, !use->is_tools);
        if (changed)
            return use_refuse(use, error,
                              "which was made from one version of %s; have `build` make it in the "
                              "tree each time, and run that",
                              changed);
    }
    return true;
}

static bool runs_own_binary(const Stage *stage)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, file_log_uses(stage->files));
    for (void *name; g_hash_table_iter_next(&files, &name, NULL);) {
        g_autofree char *path = realpath(name, NULL);
        if (path && path_below(stage->side->root, path) && lineage_is_binary(path))
            return true;
    }
    return false;
}

// A benchmark may well run an installed copy beside its own, as a peer.
static bool check_namesake(const Use *use, const Stage *stages, size_t count, GError **error)
{
    const Stage *other = &stages[use->stage == stages ? count - 1 : 0];
    const char *changed =
        use->is_code && !use->is_tools && !use->is_product && count > 1
            ? lineage_find_namesakes_change(use->path, use->stage->side, other->side,
                                            path_is_packaged(use->path))
            : NULL;
    return !changed || runs_own_binary(use->stage) ||
           use_refuse(use, error,
                      "which is installed, though %s has changed; have `build` make it in the "
                      "tree, and run that by a relative path",
                      changed);
}

// What an archive held keeps its date, which no compiler's output does.
static bool is_fetched(const Use *use)
{
    const struct statx *status = &use->status;
    return (status->stx_mask & STATX_BTIME &&
            status->stx_mtime.tv_sec + LONGEST_BUILD_S < status->stx_btime.tv_sec) ||
           (!use->is_code && status->stx_size > LARGEST_REMADE_BYTES);
}

// Of a file that some side made, and that this one is not known to make alike. Sets `needs_trial`
// if only that can tell.
static bool check_product(const Use *use, bool *needs_trial, GError **error)
{
    if (use->is_tools && !(use->is_overwritten && use->is_code))
        return true;
    bool has_contents = use->status.stx_size > 0;
    bool is_alike = false;
    bool is_copy = has_contents && use->maker &&
                   lineage_is_copy_from(use->path, use->maker->side, use->stage->side, &is_alike);
    if (is_copy || (use->is_overwritten && use->is_code))
        return is_alike || refuse_product(use, error);
    *needs_trial = has_contents && (use->is_overwritten || !is_fetched(use));
    return true;
}

// A tree whose build wrote elsewhere is not all that the build makes, so it cannot stand for it.
static void forget_trees(const Use *use)
{
    if (!use->maker || use->product.maker != MADE_BY_BUILD)
        return;
    tree_forget(use->maker->side->tree);
    if (use->is_overwritten)
        tree_forget(use->stage->side->tree);
}

static bool check_use(const Use *use, const Stage *stages, size_t count, Ledger *ledger,
                      bool *needs_trial, GError **error)
{
    forget_trees(use);
    if (!check_other_trees(use, stages, count, error) || !check_cargo_target(use, error) ||
        !check_work_tree(use, error))
        return false;
    if (use->maker == use->stage || ledger_credits(ledger, use->path, use->stage->side->tree->key))
        return true;
    return (!use->is_product || check_product(use, needs_trial, error)) &&
           check_lineage(use, stages, count, error) && check_namesake(use, stages, count, error);
}

// A side that leaves the file unmade takes it from elsewhere, or looks for some other sign of it.
static bool is_harmless(const Use *use, Remade result)
{
    if (result != REMADE_NOT)
        return result == REMADE_ALIKE;
    return use->product.maker != MADE_BY_RUN &&
           !(use->is_code && lineage_may_be_compiled(use->path, use->stage->side));
}

static bool try_remaking(const GPtrArray *uses, Ledger *ledger, GError **error)
{
    g_autofree Remade *results = g_new(Remade, uses->len);
    if (!remake(uses, results, error))
        return false;
    for (size_t i = 0; i < uses->len; i++) {
        const Use *use = uses->pdata[i];
        ledger_add(ledger, use->path, use->product);
        if (!is_harmless(use, results[i]))
            return refuse_product(use, error);
        ledger_credit(ledger, use->path, use->stage->side->tree->key);
    }
    return true;
}

static bool try_all(const GPtrArray *doubtful, const Stage *stage, Ledger *ledger, GError **error)
{
    for (Maker maker = 0; maker < MAKER_COUNT; maker++) {
        g_autoptr(GPtrArray) uses = g_ptr_array_new();
        for (size_t i = 0; i < doubtful->len; i++) {
            Use *use = doubtful->pdata[i];
            if (use->stage == stage && use->product.maker == maker)
                g_ptr_array_add(uses, use);
        }
        if (uses->len > 0 && !try_remaking(uses, ledger, error))
            return false;
    }
    return true;
}

// As when a build links a library that it compiles, outside its tree, only if that is absent.
static bool check_own_programs(const Stage *stage, const Side *other, GError **error)
{
    const Side *side = stage->side;
    GHashTableIter files;
    g_hash_table_iter_init(&files, file_log_uses(stage->files));
    for (void *name; side->tree->files && g_hash_table_iter_next(&files, &name, NULL);) {
        g_autofree char *path = g_canonicalize_filename(name, "/");
        const Item *item = inventory_find(side->tree->files, path_below(side->root, path) ?: "/");
        const char *unread = item && item->origin == ORIGIN_BUILD && lineage_is_program(path)
                                 ? lineage_find_unread_change(path, side, other)
                                 : NULL;
        if (!unread)
            continue;
        tree_forget(side->tree);
        return fail(
            error, TARE_ERROR_USAGE,
            "%s: no change to %s could show: the build of %s did not read it, but linked the "
            "same file, compiled elsewhere, into %s; have it compile into its own tree",
            stage->spec->name, unread, side->tree->recipe->label, item->name);
    }
    return true;
}

bool foreign_code_check(const GArray *uses, const Stage *stages, size_t count, Ledger *ledger,
                        bool *has_remade, GError **error)
{
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    for (size_t i = 0; i < uses->len; i++) {
        Use *use = &g_array_index(uses, Use, i);
        bool needs_trial = false;
        if (!use->is_written && !check_use(use, stages, count, ledger, &needs_trial, error))
            return false;
        if (needs_trial)
            g_ptr_array_add(doubtful, use);
    }
    *has_remade |= doubtful->len > 0;
    for (const Stage *stage = stages; stage < stages + count; stage++) {
        const Side *other = stages[stage == stages ? count - 1 : 0].side;
        if ((stage->files && count > 1 && !check_own_programs(stage, other, error)) ||
            !try_all(doubtful, stage, ledger, error))
            return false;
    }
    return true;
}
