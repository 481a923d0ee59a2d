// What git ignores but both sides need: node_modules, virtual environments and `share`.
//
// They are hard-linked file by file. A link to the whole directory would lead workspace packages
// and editable installs back to the user's sources on both sides, and let `npm ci` empty the
// original.
#pragma once

#include "workspace/state.h"

// Relative to the work tree.
GStrv dependencies_find(const Workspace *workspace, GError **error);
bool dependencies_provide(const Workspace *workspace, const char *root, GError **error);
// Warns where sharing hides a difference between the sides.
void dependencies_check(const Workspace *workspace, const char *root);

// Whether it is a tool's cache, which changes by itself.
bool dependencies_is_cache(const char *path);
