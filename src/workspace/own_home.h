// A benchmark that keeps a cache under HOME would find there what another side, or the user's own
// run, has compiled. Each side then gets a HOME of its own, which links to all that the user's has
// but that cache.
#pragma once

#include "workspace/uses.h"

// Tries it if `uses` show such a cache, and returns whether the stages now have their own. They
// keep the user's unless a run fills the cache again: it may hold what was downloaded or installed.
bool own_homes_try(Stage *stages, size_t count, const GArray *uses);
