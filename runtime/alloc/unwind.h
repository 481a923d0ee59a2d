// Walks the calling thread's stack without allocating or locking.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Fills in AllocNode.place for each frame, innermost first and without the recorder's own, and
// returns how many. May change errno.
size_t unwind(uint64_t *places, size_t limit);
