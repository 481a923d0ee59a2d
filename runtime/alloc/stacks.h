// Books allocations to their call stacks, in the shared table's tree.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Returns the node of the calling stack. `held` is what the process holds with this allocation.
uint32_t stacks_book(uint32_t window, size_t size, uint64_t held);
void stacks_release(uint32_t node, size_t size);

// In the child of a fork, which gets a tree of its own.
void stacks_start_over(void);
