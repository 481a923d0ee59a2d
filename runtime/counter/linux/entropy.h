// The guest's "random" bytes, which are the same in every run.
#pragma once

#include "core/host.h"

void entropy_seed(uint64_t seed);
uint64_t entropy_next(void);

// Returns `size`, or -EFAULT.
long entropy_fill(uint64_t address, size_t size);
