// Questions to the git command. None of them changes the user's repository.
#pragma once

#include "base/command.h"

#include <stdbool.h>

// `words` end with NULL: see GIT_WORDS.
Command *git_command(const char *directory, const char *const *words);
// What git printed, without the final newline.
char *git_ask(const char *directory, const char *const *words, GError **error);
// For output separated by NULs.
GStrv git_list(const char *directory, const char *const *words, GError **error);
#define GIT_WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

// Removes the variables by which a hook's git would redirect every other git.
GStrv git_clean_environment(GStrv environment);

// The top of the work tree around the current directory, or NULL. Starts no process.
char *git_find_root(void);

// A commit's full hash. Where a shallow clone lacks it, the error gives the command to fetch it.
char *git_resolve(const char *root, const char *revision, GError **error);
// The merge base of HEAD with the default branch, or HEAD on that branch; `label` says which.
char *git_default_base(const char *root, char **label, GError **error);
// NULL before the first commit.
char *git_head(const char *root);
// The same, and whether tracked files have changed since, from one call of git.
char *git_head_and_state(const char *root, bool *dirty);
// "1a2b3c4 Subject".
char *git_describe(const char *root, const char *commit);
