// One step of timing: what is asked of the sides, and what each answers.
#pragma once

#include "model/record.h"

typedef struct {
    Sampling sampling;        // alone, in turn, or a duet: all at once, pinned to `core`
    size_t order[MOST_SIDES]; // the sides to start, first to last
    size_t side_count;
    int core; // -1 unless it is a duet
} Turn;

// One run of one side. Times are per iteration. What a source cannot tell stays zero.
typedef struct {
    double wall_ns, cpu_ns;
    double peak_rss_bytes;
    double queued_ns;     // of wall_ns: ready to run, while another process had the core
    double thread_cpu_ns; // of cpu_ns: in threads or processes that worked beside the first
    double latency_ns;    // of wall_ns: the most that starting and stopping the clock can add
    // One thread did all the work, so that without queueing the run would have been that much
    // shorter.
    bool is_solitary;
    bool wrote_files;
    double service_cpu_ns, service_peak_rss_bytes; // of the benchmark's service, during this run
} Timing;

// The runs of a duet share one core.
static inline int64_t turn_timeout_ms(const Turn *turn, int64_t timeout_ms)
{
    return timeout_ms * (turn->sampling == SAMPLING_DUET ? (int64_t)turn->side_count : 1);
}

// The sides that are still being timed, in their own order. The first is the baseline.
typedef struct {
    size_t sides[MOST_SIDES];
    size_t count;
} SideList;
