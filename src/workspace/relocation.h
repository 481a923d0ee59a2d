// Absolute paths into the work tree, in commands and variables, are pointed at a side's own tree.
// Otherwise all sides would run the user's files, and builds would write over them.
#pragma once

#include "workspace/workspace.h"

// Whether a path that the work tree has and the side lacks is left as it is. A benchmark may read
// ignored data there, but a build would write over it.
typedef enum { KEEP_NONE, KEEP_MISSING } Keep;

// NULL for NULL. On a side that is no copy, this changes nothing.
char *relocate(const Side *side, const char *text, Keep keep);
// Takes the environment. Homes, caches and credentials stay where they are.
GStrv relocate_environment(const Side *side, GStrv environment, Keep keep);
// The first path in `text` that the work tree has and the side lacks, relative to both; or NULL.
char *relocation_find_missing(const Side *side, const char *text);

// Replaces `from` wherever it is a whole path, or the start of one.
char *relocate_prefix(const char *text, const char *from, const char *to);
// A CARGO_TARGET_DIR outside the work tree, which each side replaces by its own; or NULL.
char *relocation_cargo_target(const Side *side);
