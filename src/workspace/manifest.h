// The files of a tree just after its build. Benchmarks leave caches and outputs behind, and a
// reused side must start as a newly built one does.
#pragma once

#include "workspace/inventory.h"

// The `origin` of a manifest's items.
enum { ORIGIN_REVISION, ORIGIN_DEPENDENCY, ORIGIN_BUILD };

// `built` is when the build ran, if there was one, and `copies` lists the tree's dependencies.
Inventory *manifest_take(const char *key, const char *root, Period built, const Inventory *copies,
                         GError **error);
// Removes what has been added since. False if a file has changed or gone, so that it must be built
// again.
bool manifest_restore(const Inventory *manifest, const char *root);
// A digest of what the listed files hold now.
char *manifest_contents(const Inventory *manifest, const char *root);
