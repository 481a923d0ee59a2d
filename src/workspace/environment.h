// The variables that builds and measured programs get.
#pragma once

#include <glib.h>

// For what is measured: only the variables by which programs and libraries are found, and fixed
// values for those that would move a count.
GStrv environment_fixed(void);
// For builds and set-up steps: tare's own.
GStrv environment_inherited(void);
// An absolute `path` relative to the work tree, however it is spelt; NULL if it leads elsewhere.
// It need not exist.
char *environment_place_in(const char *work_tree, const char *path);
// Points paths under the user's work tree at `root` instead, or both sides would load the same
// files. Only the variables that list paths are changed.
GStrv environment_relocate(GStrv environment, const char *work_tree, const char *root);
// Sets each NAME=VALUE of `variables`.
GStrv environment_add(GStrv environment, char *const *variables);
