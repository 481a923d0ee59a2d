// What git ignores but all sides need: node_modules, virtual environments and `share`.
//
// This lists them as the work tree has them, and copies.h gives each tree its own. A link to them
// would let a build change the user's, and would lead workspace packages and editable installs back
// to the user's sources on every side.
#pragma once

#include "workspace/workspace.h"

#include <sys/types.h>

typedef struct {
    char *name;   // relative to a tree's root
    char *source; // NULL for a directory that only leads to dependencies
    char *link;   // what its copy is to hold, if it is a link
    mode_t mode;
    uint64_t stamp; // of the source
} Dependency;

typedef struct {
    GPtrArray *entries; // of Dependency, each directory before its contents
    GHashTable *by_name;
    GHashTable *followed; // from where an outside link led, to its name
    GPtrArray *ignored;   // all that git ignores, whether shared or not
    int64_t bytes;
    char *digest; // changes when any of them does
} Dependencies;

Dependencies *dependencies_survey(const Workspace *workspace, GError **error);
void dependencies_free(Dependencies *dependencies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependencies, dependencies_free)
