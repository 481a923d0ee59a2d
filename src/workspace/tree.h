// A built copy of one snapshot, kept for later invocations.
//
// A tree is reused only for the very same recipe. Anything else is built from nothing, since a
// build system that misses one change gives a wrong verdict.
#pragma once

#include "workspace/inventory.h"
#include "workspace/recipe.h"

struct Tree {
    Workspace *workspace;
    Recipe *recipe;
    char *key;   // the recipe's digest
    char *place; // its slot's path, to which slots.h adds endings; NULL for a build in place
    int lock_fd;
    Period built, built_again;   // the second in a spare tree
    Inventory *files;            // its manifest, or NULL if the build failed or was in place
    GHashTable *by_stem;         // lineage.c's index of those files, or NULL
    GPtrArray *installed_copies; // see python.h
};

// Gives the side a tree, and fills in its paths and the outcome of its build.
bool tree_obtain_take(Workspace *workspace, Recipe *recipe, Side *side, GError **error);
// Sets `differs`, or leaves it.
bool tree_rebuild(Workspace *workspace, Side *side, bool *differs, GError **error);
// The same side once more, in a spare tree. Unless it `may_reuse` one, that is built from nothing.
Side *tree_repeat(const Side *side, bool may_reuse, GError **error);
// Keeps it from being reused.
void tree_forget(const Tree *tree);
void tree_free(Tree *tree);

// Marks the recipe's tree, if there is one, as just used. A tree must have been obtained before.
void tree_renew(const Workspace *workspace, const Recipe *recipe);
