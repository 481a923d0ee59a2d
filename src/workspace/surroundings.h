// What a build may depend on outside its tree: variables, programs, libraries and headers.
#pragma once

#include "workspace/recipe.h"

// Also of the recipe's own script and variables, but of none of its files.
char *surroundings_digest(const Workspace *workspace, const Recipe *recipe);
