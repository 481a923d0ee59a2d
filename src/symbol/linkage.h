// How a program is linked.
#pragma once

#include <stdbool.h>

// Whether it is an ELF file with no dynamic linker, into which nothing can be preloaded.
bool program_is_static(const char *path);
