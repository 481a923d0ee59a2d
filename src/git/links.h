// Symbolic links in a tree, through which a build could otherwise reach the user's files.
#pragma once

#include "git/snapshot.h"

// Where the link at `name` would lead if it lay in the work tree; NULL if the file at that name
// under `root` is no link.
char *link_target(const char *work_tree, const char *root, const char *name);
// The text of a link at `name` that leads to `target`. Both are relative to one root.
char *link_between(const char *name, const char *target);
// Whether an untracked link may go on leading to that place outside: the system's own files, or an
// interpreter, which finds its library from where it really is.
bool link_may_stay(const char *real_target);

// Makes the snapshot's links that lead into the work tree lead into `root`, where it is laid out.
bool links_confine(const Snapshot *snapshot, const char *root, GError **error);
