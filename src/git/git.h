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
