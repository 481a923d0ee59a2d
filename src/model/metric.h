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
    SAMPLING_SUMMARY, // another tool's estimate with bounds, as three rounds: low, estimate, high
} Sampling;

// Whether the rounds are counts, rather than readings of something that is noisy by nature.
bool sampling_is_count(Sampling sampling);
// Whether each round is one reading, so that their distribution is worth showing.
bool sampling_has_readings(Sampling sampling);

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
    int64_t spent_ms;  // on sampling, both sides together

    // What kind of figure it is. Neither depends on how the comparison came out.
    bool informative; // derived or incidental, such as a rate: shown, but it decides nothing
    bool secondary;   // the clock that suits this benchmark less: CPU time, if it waits
} Metric;

// The question that a metric helps to answer.
typedef enum {
    ASPECT_TIME,   // is it slower? A clock says so
    ASPECT_WORK,   // the same question, by a count that stands in for the clock
    ASPECT_MEMORY, // does it use more memory?
    ASPECT_SIZE,   // is the file larger?
    ASPECT_CALLS,  // does it call a traced function more often?
    ASPECT_OTHER,  // anything else, such as a latency that the benchmark recorded
} Aspect;

// One row of the table of the metrics that tare knows, which is in metric.c.
typedef struct {
    const char *name;
    const char *title; // in a sentence: "wall time"
    const char *unit;
    Mode mode;           // that measures it
    Mode threshold_mode; // whose threshold it has, unless it is given its own
    Aspect aspect;
    bool informative; // unless it is given a threshold of its own
    bool higher_is_better;
    double least;
} MetricKind;

#define METRIC_INSTRUCTIONS "instructions"
#define METRIC_WALL_TIME "wall_time"
#define METRIC_CPU_TIME "cpu_time"
#define METRIC_PEAK_RSS "peak_rss"
#define METRIC_CYCLES "cycles"
#define METRIC_BRANCH_MISSES "branch_misses"
#define METRIC_L1D_MISSES "l1d_misses"
#define METRIC_LLC_MISSES "llc_misses"
#define METRIC_SYSTEM_CALLS "system_calls"
#define METRIC_PAGE_FAULTS "page_faults"
#define METRIC_CALLS "calls"
#define METRIC_CODE_BYTES "code_bytes"
// Before the name of any metric, for the same quantity of the benchmark's service.
#define METRIC_OF_SERVICE "service."

// The rows, ending with one whose name is NULL.
extern const MetricKind METRIC_KINDS[];
// The row for that name, with or without METRIC_OF_SERVICE; or NULL.
const MetricKind *metric_kind(const char *name);
// As its row describes it, with the default threshold and no rounds. The name must have a row.
Metric *metric_new_known(const char *name, Sampling sampling);

bool metric_is_of_service(const Metric *metric);
// For a metric with no row, by its mode.
Aspect metric_aspect(const Metric *metric);
// "wall time" for wall_time, "the service's wall time" for service.wall_time.
char *metric_title(const Metric *metric);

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

// "exact", "counted", "alone", "in-turn", "duet", "worlds", "summary".
const char *sampling_name(Sampling sampling);
