// One state of a repository's files, submodules included, that can be laid out elsewhere.
#pragma once

#include "base/diagnostics.h"

#include <stdbool.h>

typedef struct {
    char *path;           // within the enclosing snapshot
    char *directory;      // where git is asked: a work tree, or a submodule's bare directory
    char *commit;         // NULL before the first
    GPtrArray *changed;   // paths at which the work tree differs from the commit
    size_t tracked_count; // the first so many; the rest are untracked
    GPtrArray *links;     // the paths of tracked symbolic links
    bool has_attributes;  // so that it may use Git LFS
    char *lfs_state;
    GPtrArray *submodules; // of Snapshot
    // The paths of submodules that a later change removed, and of which this clone has nothing.
    GPtrArray *removed_submodules;
    char *digest; // changes when any file does
    // Equal for equal tracked files, on any machine and whatever logs and results lie beside them.
    char *tracked_digest;
} Snapshot;

// A NULL `commit` is the work tree: HEAD with changed and untracked files, but not ignored ones.
Snapshot *snapshot_take(const char *root, const char *commit, Diagnostics *diagnostics,
                        GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

bool snapshot_is_dirty(const Snapshot *snapshot);

// `name` is relative to the outermost snapshot.
bool snapshot_has_untracked(const Snapshot *snapshot, const char *name);
void snapshot_drop_untracked(Snapshot *snapshot, bool (*is_dropped)(const char *name, void *data),
                             void *data);
