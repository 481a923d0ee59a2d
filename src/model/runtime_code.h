// Tells the code that comes with a language from the code that somebody wrote in it. Nobody mends
// a regression by editing malloc, so such cost is explained by the function that asked for it.
#pragma once

#include "model/profile.h"

// Whether it is part of libc, an allocator, a standard library, an interpreter or the kernel. A
// binary or source file of the measured project, whose path is relative, never is.
bool function_is_runtime(const Function *function);
