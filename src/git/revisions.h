// From the names that people give to commits, with the cure where a clone lacks one.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A commit's full hash. Where a shallow clone lacks it, the error gives the command to fetch it.
// BASE, unless the repository has such a ref, is the default base.
char *git_resolve(const char *root, const char *revision, GError **error);
// Its name without a remote, or NULL if nothing tells.
char *git_default_branch(const char *root);
// What a CI job's event changes; otherwise the merge base of HEAD with the default branch, or HEAD
// on that branch. `label` says which, and is the caller's even on failure.
char *git_default_base(const char *root, char **label, GError **error);
// NULL before the first commit.
char *git_head(const char *root);
// The same, and whether tracked files have changed since, from one call of git.
char *git_head_and_state(const char *root, bool *dirty);
// "1a2b3c4 Subject".
char *git_describe(const char *root, const char *commit);
