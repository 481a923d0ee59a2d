// A snapshot as files in a directory of their own.
#pragma once

#include "git/snapshot.h"

// Lays the files out in `directory`, with a small repository of their own that borrows the user's
// objects, so that `git describe` works there and the user's repository learns nothing of it. An
// earlier export there is brought up to date, and files that a build added stay. No link leads
// into the work tree.
// `unavailable`, unless NULL, receives the paths of the submodules and LFS files that git cannot
// download.
bool snapshot_export(const Snapshot *snapshot, const char *directory, GPtrArray *unavailable,
                     GError **error);
// Lays the snapshot's files at or under `paths` over an export of another.
bool snapshot_overlay(const Snapshot *snapshot, GStrv paths, const char *directory, GError **error);
