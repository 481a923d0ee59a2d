// One quantity of one benchmark, as raw rounds. Statistics are derived on reading.
#pragma once

#include "model/mode.h"

#include <stdint.h>

typedef enum {
    SAMPLING_EXACT,   // every run gives this number, so one round is enough
    SAMPLING_COUNTED, // a count that outside events move a little; the rounds show how far
    SAMPLING_ALONE,   // timed with no other side beside it
    SAMPLING_IN_TURN, // round i of base and of head ran one after the other, in random order
    SAMPLING_DUET,    // round i of base and of head ran at once on one core
    SAMPLING_WORLDS,  // a count that depends on luck; round i ran in the same world on every side
} Sampling;

typedef struct {
    char *name; // "instructions", "wall_time", ...
    char *unit; // "count", "ns", "bytes", or a rate such as "bytes/s"
    Mode mode;
    bool higher_is_better;
    Sampling sampling;
    GArray *rounds; // of double, each per iteration

    char *engine;     // "native" or "callgrind" for counts, otherwise NULL
    char *conditions; // versions and CPU profile; results are comparable only where these are equal

    char *varies_because; // of a count that is not exact, such as "memory layout"; or NULL

    // How it is judged, fixed when it is measured so that every later reader agrees.
    double threshold;  // 0.01 is 1%
    double least;      // an absolute difference smaller than this is no change
    double error_rate; // the chance of a false alarm allowed to it; 0 for the usual one
    bool informative;  // shown, but it decides no benchmark's verdict
    int64_t spent_ms;  // on sampling, both sides together
} Metric;

// With the mode's default threshold and no rounds.
Metric *metric_new(const char *name, const char *unit, Mode mode, Sampling sampling);
void metric_free(Metric *metric);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metric, metric_free)

void metric_add_round(Metric *metric, double value);
// The median, or NaN without rounds.
double metric_value(const Metric *metric);

typedef struct {
    double least, most;
} Extremes;
Extremes metric_extremes(const Metric *metric);

// "exact", "counted", "alone", "in-turn", "duet", "worlds".
const char *sampling_name(Sampling sampling);
