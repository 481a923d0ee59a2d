// Whether the cycle model accounts for a change that a clock saw, or leans towards.
#pragma once

#include "compare/change.h"

typedef enum {
    ACCOUNT_NONE,
    ACCOUNT_CYCLES,  // its cycles moved the same way, by a fair part as much
    ACCOUNT_WAITING, // the time went on waiting, and so many more calls wait, or fewer
} Account;

Account account_for(const BenchmarkChange *change, const MetricChange *clock, bool of_service);
// Whether wall time changed, and mostly not through CPU time.
bool account_is_of_waiting(const BenchmarkChange *change);
// Whether the call waits, and its number moved notably in that direction.
bool account_has_call(const SystemCall *call, bool is_slower);
