// Opens the binaries of exact profiles, which touch the C library in every run.
#pragma once

#include "symbol/module.h"

// As module_set_open(), but the system's C library gets function names only. Its source lines take
// longer to unpack than most benchmarks take to count, and a change is not in them.
Module *counted_module_open(ModuleSet *set, const char *path);
