// One state of a repository's files, submodules included, that can be laid out elsewhere.
#pragma once

#include "base/diagnostics.h"

#include <stdbool.h>

typedef struct Snapshot Snapshot;

// A NULL `commit` is the work tree: HEAD with changed and untracked files, but not ignored ones.
Snapshot *snapshot_take(const char *root, const char *commit, Diagnostics *diagnostics,
                        GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// NULL before the first commit.
const char *snapshot_commit(const Snapshot *snapshot);
bool snapshot_is_dirty(const Snapshot *snapshot);
// Changes when any file does.
const char *snapshot_digest(const Snapshot *snapshot);
// Equal for equal tracked files, on any machine and whatever logs and results lie beside them.
const char *snapshot_tracked_digest(const Snapshot *snapshot);

// Lays the files out in `directory`, with a small repository of their own that borrows the user's
// objects, so that `git describe` works there and the user's repository learns nothing of it. An
// earlier export there is brought up to date, and files that a build added stay.
bool snapshot_export(const Snapshot *snapshot, const char *directory, GError **error);
