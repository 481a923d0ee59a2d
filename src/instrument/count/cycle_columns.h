// The columns that model/cycles.h describes. While a profile is being read they hold the engine's
// ticks, since most stacks' costs are too small to round one by one.
#pragma once

#include "counter/record.h"
#include "model/profile.h"

// For a profile that has no columns yet.
void cycle_columns_add(Profile *profile);

static inline size_t cycle_column_of(RecordEvent event)
{
    return 1 + event;
}

// The stack in which `caller` makes that system call.
StackId cycle_columns_push_call(Profile *profile, StackId caller, unsigned number);

// Turns the ticks into cycles, and sums the causes.
void cycle_columns_finish(Profile *profile);
