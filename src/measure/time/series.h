// The timings of one benchmark as they come in: which turn to take next, when to stop, and which
// clock decides.
#pragma once

#include "measure/time/turn.h"

typedef struct Series Series;

typedef struct {
    const char *name;   // as for job_benchmark()
    size_t family_size; // benchmarks that share the chance of a false alarm; 0 for the job's
    // Why the sides cannot run at once, to follow "because"; NULL if they may.
    const char *no_duets_because;
} SeriesOptions;

// It takes pairs if the job has two sides, and single runs otherwise.
Series *series_new(Job *job, const SeriesOptions *options);
void series_free(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_free)

// `timings` is indexed by side. A warm-up only informs the choice of method.
void series_add(Series *series, const Turn *turn, const Timing *timings);
void series_add_warm_up(Series *series, const Turn *turn, const Timing *timings);

// Drops the duets so far and asks for no more. `reason` is as `no_duets_because`.
void series_forbid_duets(Series *series, const char *reason);
// Goes on with that side alone, as the other has failed.
void series_keep_only(Series *series, size_t side);

Sampling series_next_sampling(const Series *series);
// Whether more turns would add nothing. It may be asked after every one.
bool series_is_settled(const Series *series);

// Gives the job's benchmarks wall_time, cpu_time and peak_rss, those that the source could tell,
// and a note on the method.
void series_finish(Series *series, int64_t spent_ms);
