// A digest of all that decides what a build produces, as far as tare can see it.
#pragma once

#include "measure/tree/tree.h"

char *recipe_digest(const Workshop *workshop, const Snapshot *snapshot);
// The part of it that is the workshop's `shared_digest`.
char *recipe_digest_shared(const char *work_tree, GStrv shared, GError **error);
