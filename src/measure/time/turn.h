// One step of timing: what is asked of the sides, and what each answers.
#pragma once

#include "measure/job.h"

typedef struct {
    Sampling sampling;       // alone, in turn, or a duet: both at once, pinned to `core`
    size_t order[MAX_SIDES]; // the sides to start, first to last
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
} Timing;

// A duet's runs have half a core each.
static inline int64_t turn_timeout_ms(const Turn *turn, const Command *command)
{
    return command->timeout_ms * (turn->sampling == SAMPLING_DUET ? 2 : 1);
}
