// The loop that times one benchmark, whatever runs it.
#pragma once

#include "measure/job.h"
#include "schedule/paired.h"

typedef struct {
    const char *name;   // as for job_benchmark()
    size_t family_size; // benchmarks that share the chance of a false alarm; 0 for the job's
} SeriesOptions;

typedef struct {
    // Runs the turn's sides. For each, it fills timings[side], or sets failures[side] if the user's
    // program failed. It returns false only for what must stop tare.
    bool (*take_turn)(void *data, const Turn *turn, Timing *timings, GError **failures,
                      GError **error);
    void *data;
    bool warms_itself; // otherwise the first turn is not counted
} TimingSource;

// Samples the job's sound sides until the verdict is settled or the spec's budget is spent, then
// adds metrics, notes and failures to the job's benchmarks.
bool sample_timings(Job *job, const SeriesOptions *options, const TimingSource *source,
                    GError **error);
