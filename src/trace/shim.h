// The library to preload, compiled once and then taken from the cache.
#pragma once

#include "trace/api.h"
#include "trace/compiler.h"

// Returns its path. Fills in the values of the constants, and refuses the functions whose wrappers
// the compiler rejected.
char *shim_load(Api *api, const Compiler *compiler, GError **error);
