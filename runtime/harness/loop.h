// Runs one benchmark: warms its loop up, finds a size for a batch if need be, and measures.
#pragma once

#include "frame.h"
#include "registry.h"

enum { EXIT_BENCHMARK_FAILED = 3 };

typedef enum {
    METER_CLOCKS,
    METER_COUNTER,     // Callgrind's requests mark the region
    METER_ALLOCATIONS, // the preloaded recorder is switched on and off
} Meter;

typedef struct {
    uint64_t wall_ns, cpu_ns;                         // without pauses
    uint64_t elapsed_ns, queued_ns, other_threads_ns; // with them; see ResultField
} Timing;

typedef struct {
    uint64_t start_ns, end_ns;
} Span;

typedef struct {
    Meter meter;
    // Callgrind can do that only by throwing its translations and caches away.
    bool pauses_all_threads;
    uint64_t iterations; // of each batch; 0 to have them chosen
    Timing *timings;     // one for each batch to measure
    size_t batch_count;
    const Channel *runner; // or NULL; a measured batch begins when it says so
    Span *spans;           // or NULL; receives the stretches between pauses, while there is room
    size_t span_capacity, span_count;
    // Prints or reports the message of tare_fail(), after which the process exits.
    void (*report_failure)(const char *message);

    uint64_t bytes, items;      // of one iteration, as the benchmark set them
    uint32_t allocation_window; // 0 if the recorder is not there
} Measurement;

// Returns only if the benchmark succeeded.
void tare_loop_run(const Declared *benchmark, Measurement *measurement);
