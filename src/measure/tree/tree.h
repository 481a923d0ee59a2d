// A built copy of one snapshot, kept for later invocations. All trees' paths have equal length.
//
// A tree is reused only for the very same files, build command, tools and dependencies. Anything
// else is built from nothing, since a build system that misses one change gives a wrong verdict.
#pragma once

#include "config/config.h"
#include "git/snapshot.h"

typedef struct {
    const char *trees_directory;
    const char *work_tree;
    const char *subdirectory; // in which to build, relative to the root
    const Config *config;
    Diagnostics *diagnostics;
    void (*show_progress)(const char *activity);
    // Owned. They are found for the first tree, since node_modules takes long to walk.
    GStrv shared; // see dependencies.h
    char *shared_digest;
} Workshop;

void workshop_clear(Workshop *workshop);

typedef struct {
    char *root;
    char *directory;       // `root` and the subdirectory
    GError *build_failure; // or NULL
    char *python_path;     // see python.h; or NULL
    bool reused;
    int lock_fd;
} Tree;

// No other tare process, and no other Tree, uses it until it is freed. `label` is for messages.
Tree *tree_obtain(Workshop *workshop, const Snapshot *snapshot, const char *label, GError **error);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

// Marks the snapshot's tree, if there is one, as just used. A tree must have been obtained before.
void tree_renew(const Workshop *workshop, const Snapshot *snapshot);

// Runs the build where the files are, for a project outside git.
Tree *tree_build_in_place(const Workshop *workshop, GError **error);

// Removes the trees that are not in use and returns their size in `bytes`.
bool trees_prune(const char *trees_directory, bool dry_run, size_t *count, int64_t *bytes,
                 GError **error);
