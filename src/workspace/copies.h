// A tree's own copies of the dependencies: clones where the file system has them.
//
// Elsewhere copying is slow, so the copies stay when the rest of a tree is replaced. An inventory
// holds the stamp of each and, as its origin, that of its source. It is made again if either moves.
#pragma once

#include "workspace/inventory.h"

// Empties the tree but for the `recorded` copies that are still true, and lists those. With
// `updates`, all that never was a copy stays too.
Inventory *copies_keep(const Workspace *workspace, const char *root, const Inventory *recorded,
                       bool updates, GError **error);
// Makes and adds those that `copies` lacks. What the revision itself has stays.
bool copies_complete(const Workspace *workspace, const char *root, Inventory *copies,
                     GError **error);
