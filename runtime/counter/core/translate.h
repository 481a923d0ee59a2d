// Turning guest code into host code that counts it, and linking the pieces together.
#pragma once

#include "core/cache.h"

// From now on, loops check whether the thread's turn is over.
void translate_for_threads(void);

// NULL if the instruction at `address` cannot be translated.
Block *translate_block(uint64_t address);

// These return where to go on, with the registers as they were when the exit was taken.
const void *translate_link(const Exit *taken);
const void *translate_entry(uint64_t address, EntryKind kind);
