// A recording as the counts that two runs are compared by.
#pragma once

#include "model/run.h"
#include "trace/recording.h"

// Adds to the benchmark's calls each function's count, and the count of each value of its
// parameters that have named constants; the result is the parameter "result". Sets `total`.
bool calls_tally(const CallRecording *recording, Benchmark *benchmark, int64_t *total,
                 GError **error);
