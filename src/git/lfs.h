// Files of Git LFS, laid out as the user's checkout has them: whole, or as pointers.
#pragma once

#include "git/snapshot.h"

// The work tree's LFS files that are pointers now, as a text that changes with them.
char *lfs_state(const char *work_tree);
// Replaces the pointers of an export in `directory`. One that cannot be had becomes a link to
// nothing, so that a reader fails and does not take the pointer for the data; its path is added to
// `unavailable`. Each replaced file's name is appended to `replaced`, with a NUL.
bool lfs_fill(const Snapshot *snapshot, const char *directory, GString *replaced,
              GPtrArray *unavailable, GError **error);
