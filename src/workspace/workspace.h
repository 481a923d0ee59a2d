// Where the sides of a measurement are laid out and built.
//
// Each side is a copy of one revision, a tree, built by itself outside the work tree and run with a
// TMPDIR of its own. All trees' paths have equal length, since a path's length moves counts. A tree
// is kept for later invocations, and reused for the very same files, build, tools and dependencies.
// As no such list is complete, a change seen on a reused side stands only once workspace_rebuild()
// confirms it.
//
// stage.h then surrounds one benchmark on one side with its set-up, service and teardown.
#pragma once

#include "config/config.h"

enum { WORKSPACE_MOST_SIDES = 16 };

typedef struct Workspace Workspace;
typedef struct Tree Tree;

// By the clock of files' times.
typedef struct {
    int64_t from_ns, until_ns;
} Period;

// Borrows `config`, whose diagnostics receive the warnings. `repository` is the top of the work
// tree, or NULL outside git, where the one side is built in place. `home` holds tare.yml. Starts no
// process and writes nothing.
Workspace *workspace_new(const char *repository, const char *home, const char *store,
                         const Config *config, void (*show_progress)(const char *activity));
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

typedef struct {
    const char *commit; // NULL for the work tree
    const char *label;  // for messages
    // A variant's NAME=VALUE, for its build and all that runs on it; or NULL.
    const char *const *environment;
    // A variant's own. If NULL, the revision's own `build`, or failing that the config's.
    const char *build;
    // Files and directories, relative to tare.yml, to lay over the revision; or NULL. They come
    // from `overlay_commit`, or from the work tree if that is NULL.
    const char *const *overlay;
    const char *overlay_commit;
} SideRequest;

typedef struct Side {
    char *root;            // of its files
    char *directory;       // that holds tare.yml, at or under `root`
    char *work_tree;       // the user's, if `root` is a copy of it; otherwise NULL
    char *temporary;       // its TMPDIR
    GStrv environment;     // the request's
    char *python_path;     // to add to PYTHONPATH, or NULL
    GError *build_failure; // or NULL
    // The build fails only for want of the benchmarks, which a later side brings. Its failures are
    // then none: the benchmarks count as added.
    bool predates_benchmarks;
    bool reused;   // it was built by an earlier invocation
    char *commit;  // NULL outside git, before the first commit, and for side_here()
    bool dirty;    // its files are not just the commit's
    char *sources; // a digest, equal for equal tracked files on any machine; or NULL
    Config *own;   // the tare.yml of a commit that has one; otherwise NULL
    // The same revision built by the config's `build`, for what its own does not make; or NULL.
    struct Side *fallback;
    Tree *tree; // NULL for side_here()
} Side;

// Of Side, one for each request and in that order; the last is the head. A failed build is a result
// in its side, and an error is what stops tare. No other process uses a tree until its side is
// freed, which must come before the workspace is.
GPtrArray *workspace_build(Workspace *workspace, const SideRequest *requests, size_t count,
                           GError **error);
// Builds a reused side from nothing, at the same paths. No stage may be entered on it. `differs`
// tells whether the build made anything else than before, which voids what was measured on it.
bool workspace_rebuild(Workspace *workspace, Side *side, bool *differs, GError **error);
// Makes the commit's tree, if there is one, the last to be replaced.
void workspace_renew(Workspace *workspace, const char *commit);

// The current directory as it is, for commands from the command line. `repository` may be NULL.
Side *side_here(const char *repository, GError **error);
void side_free(Side *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Side, side_free)

// The first file that the benchmark names which this side lacks and the tree at `other_root` has.
const char *side_missing_file(const Side *side, const Spec *spec, const char *other_root);
// The side itself, or its fallback if only that has what the benchmark needs.
const Side *side_for(const Side *side, const Spec *spec);
// Whether the benchmark is newer than this side, so that its failure there is none.
bool side_lacks_benchmark(const Side *side, const Spec *spec, const Side *head);
// If a full disk is the cause of a failure on this side, makes that an error that stops tare.
void side_check_disk(const Side *side, GError *failure);
// After the benchmark has failed: says so if a file that it names was not copied from the work
// tree.
void side_explain_failure(const Side *side, const Spec *spec, Diagnostics *diagnostics);

// Removes the store's trees that are not in use, and adds their number and size.
bool workspace_prune(const char *store, bool dry_run, size_t *count, int64_t *bytes,
                     GError **error);
