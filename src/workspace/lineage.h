// What a file's contents say of where it came from. That is all there is to go by for a program
// that the user installed or cached by hand, before tare ran.
#pragma once

#include "workspace/workspace.h"

// Whether the file `name` under `root` holds the same as the one at `path`.
bool lineage_is_copy(const char *path, const char *root, const char *name);
// Whether it is a copy of a file of `maker`. Sets `is_alike` if the side has the same under that
// name.
bool lineage_is_copy_from(const char *path, const Side *maker, const Side *side, bool *is_alike);

// The name of a file of the project which the one at `path` is a copy of or was compiled from, and
// which differs between `side` and `other`; or NULL. Without `reads_sources`, only copies are
// found.
const char *lineage_find_change(const char *path, const Side *side, const Side *other,
                                bool reads_sources);
// A stripped binary says nothing but its name. If one that the side built has that name or, unless
// it `must_be_built`, a source or the project has: a source that differs between the sides. Or
// NULL.
const char *lineage_find_namesakes_change(const char *path, const Side *side, const Side *other,
                                          bool must_be_built);
// Before a build: clears the atimes of the tracked sources, so that they show which it reads.
void lineage_mark_unread(const char *root);
// A source that differs between the sides and that the side's build never read, though the program
// at `path` names it; or NULL. The build then took that part ready-made from elsewhere.
const char *lineage_find_unread_change(const char *path, const Side *side, const Side *other);
// Whether it is an ELF file; or that or a script that starts with #!.
bool lineage_is_binary(const char *path);
bool lineage_is_program(const char *path);
// Whether it is a binary that may have been compiled from the side's sources, for all that it says.
bool lineage_may_be_compiled(const char *path, const Side *side);
