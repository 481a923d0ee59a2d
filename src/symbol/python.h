// CPython names its functions, from 3.12 on and if asked to, by calling its interpreter through a
// piece of generated code for each.
#pragma once

#include "model/profile.h"
#include "symbol/module.h"

// Whether Python code ran that would have had names if they had been asked for.
bool python_lacks_names(const Profile *profile, ModuleSet *modules);
// Takes a profile of stacks, and returns it with the interpreter loop's cost in the Python function
// that it was running.
Profile *python_fold_take(Profile *profile);
