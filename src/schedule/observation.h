// What an instrument saw of one benchmark in one trial.
#pragma once

#include "model/run.h"
#include "schedule/turn.h"

// One figure, for one iteration.
typedef struct {
    const char *metric; // interned
    double value;
    const char *unsteady_because; // why another run may give another figure; or NULL
} Reading;

// How far one run of a count can be trusted.
typedef enum {
    TRUST_FIXED_WORLD, // it repeats, but only another world can show whether it is luck
    TRUST_USUALLY,     // nothing holds it still, but few programs move it
    TRUST_NOT_ALONE,   // it is not exact until a second run agrees
    TRUST_REPEAT,      // likewise, and that run is cheap enough always to be made
} Trust;

typedef struct {
    int64_t duration_ms; // of the trial, or its share of one that held several benchmarks

    // Counts.
    GArray *readings; // of Reading
    Trust trust;
    const char *engine; // as in Metric
    char *conditions;
    bool drew_random_bytes;
    const char *luck;   // what is known to move this program between worlds, or NULL
    bool may_fill_time; // it may have worked until the clock said stop
    GPtrArray *calls;   // of CallTally, or NULL

    // Times.
    Timing timing;
    double bytes, items; // that one iteration processes, or 0
    GPtrArray *values;   // of Observed, or NULL

    // Where the cost went, if the round asked.
    Profile *profile, *service_profile;
    bool lacks_names; // much of it is in generated code, which another run could name
    size_t samples;   // for a sampled profile, which is gathered over all rounds

    GPtrArray *notes; // of char *
} Observation;

Observation *observation_new(void);
void observation_free(Observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)

void observation_add(Observation *observation, const char *metric, double value,
                     const char *unsteady_because);
void observation_note(Observation *observation, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Moves in what was seen of the benchmark's service, under names that start with "service.".
void observation_add_service(Observation *observation, Observation *service);
