// The suffixes that compilers give to their copies of a function: ".cold", ".isra.0", ".llvm.123".
#pragma once

#include <stddef.h>

// The length of `name` up to any such suffixes at its end.
size_t length_without_clone_suffixes(const char *name);
