// What `rep movs`, `rep stos` and `rep lods` count as.
//
// glibc copies and fills with a loop of vectors up to some size, and with `rep` beyond it. Each is
// given the count of that loop, so that one more byte never changes a count by much.
#pragma once

#include "arch/x86_64/decode.h"

enum { REPEAT_WEIGHT_SHIFT = 7 };

// The count for one iteration, shifted left by REPEAT_WEIGHT_SHIFT.
uint32_t repeat_weight(uint64_t address, Shape shape);

static inline uint64_t repeat_cost(uint32_t weight, uint64_t iterations)
{
    return iterations * weight >> REPEAT_WEIGHT_SHIFT;
}
