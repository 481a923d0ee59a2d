// Recorded allocation, for the functions that stand in for C's and for C++'s.
#pragma once

#include <stddef.h>

// An `alignment` of 0 is malloc's own. Sets errno when it fails.
void *allocate(size_t size, size_t alignment);
