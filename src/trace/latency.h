// How often each function was called and how long it took.
#pragma once

#include "trace/recording.h"

typedef struct {
    const char *name;
    int64_t count, unreturned_count;
    // Of the calls that returned. Percentiles are by nearest rank, to within 1%.
    uint64_t total_ns, median_ns, p90_ns, p99_ns, longest_ns;
} Latency;

// Appends to `latencies` one Latency for each function that was called, most total time first. If
// it fails, they are those of the calls that could be read.
bool latencies_measure(const CallRecording *recording, GArray *latencies, GError **error);
