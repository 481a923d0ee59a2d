// A digest of all that decides what a build produces, as far as tare can see it.
#pragma once

#include "measure/tree/tree.h"

char *recipe_digest(const Workshop *workshop, const Snapshot *snapshot, GStrv shared,
                    GError **error);
