// Tells which untracked files belong to a change, and which merely lie in the work tree.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Whether a package manager made it: node_modules, or a virtual or conda environment.
bool untracked_is_installation(const char *path);

// Whether it is a program, an object or a library.
bool untracked_is_compiled(const char *path);

// The installations that git neither tracks nor ignores, relative to `root`.
GStrv untracked_installations(const char *root, GError **error);

// Removes from `names`, which are relative to `root`, installations, build directories that are
// tied to the work tree's path, bytecode, saved records and the files that receive this process's
// output.
bool untracked_drop_strays(const char *root, GPtrArray *names, GError **error);
