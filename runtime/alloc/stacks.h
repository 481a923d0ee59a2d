// Books allocations to their call stacks, in the shared table's tree.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_FRAMES = 128 };

// Fills in the places of the calling thread's stack, innermost first, and returns how many.
typedef size_t Unwind(uint64_t *places, size_t limit);

// Adds an allocation to the stack that `walk` finds. Returns its node, or 0.
uint32_t stacks_count(uint32_t window, size_t size, Unwind *walk);

// Returns the node of the calling stack. `held` is what the process holds with this allocation.
uint32_t stacks_book(uint32_t window, size_t size, uint64_t held);
void stacks_release(uint32_t node, size_t size);

// In the child of a fork, which gets a tree of its own.
void stacks_start_over(void);
