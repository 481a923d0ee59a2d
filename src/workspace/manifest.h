// The files of a tree just after its build. Benchmarks leave caches and outputs behind, and a
// reused side must start as a newly built one does.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool manifest_write(const char *path, const char *recipe, const char *root, GError **error);
bool manifest_is_for(const char *path, const char *recipe);
// Removes what has been added since. False if a file has changed or gone, so that it must be built
// again.
bool manifest_restore(const char *path, const char *root);
// A digest of what the listed files hold now; NULL if there is no manifest.
char *manifest_contents(const char *path, const char *root);
