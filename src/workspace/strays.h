// Untracked files that are no part of the change: what the user's own builds and runs left in the
// work tree, and links to other places. Only the work tree's side would get them.
#pragma once

#include "workspace/recipe.h"

// Takes them out of the recipe's snapshots. `earlier` are the sides built so far, whose outputs
// show what a build leaves. If the side is `alone`, it may run a program that the user built.
void strays_drop(Recipe *recipe, const GPtrArray *earlier, bool alone);
// Once the build is over, gives the side the links to other places that a benchmark names.
bool strays_link(const Workspace *workspace, const Side *side, GError **error);
