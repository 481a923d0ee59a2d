// One benchmark on two sides: its metrics judged, and the verdict that follows from them.
#pragma once

#include "compare/functions.h"
#include "compare/judge.h"
#include "compare/system_calls.h"
#include "model/run.h"

typedef struct {
    const char *name;
    const Benchmark *base, *head; // either may be NULL
    GArray *metrics;              // of MetricChange, for those that both sides have

    Verdict verdict;
    const MetricChange *ground; // the metric that gave it, or NULL
    const MetricChange *clock;  // that speaks for its time, or NULL
    char *headline;             // what the verdict alone would not say, or NULL
    bool clock_may_tell;        // more pairs of runs might change the verdict on speed
    bool gates;                 // a regression in it fails the run
    bool is_over_limit, output_differs;
    char *accepted; // who accepted its regression and why, or NULL

    // The profiles that explain the change, if both sides have one.
    const Profile *base_profile, *head_profile;
    bool profiles_service;
    ColumnPair columns;
    const Column *column; // of the head's, in whose unit `functions` are
    GPtrArray *functions; // of FunctionChange, largest first; may be empty
    int64_t whole_delta;  // of all functions, listed or not

    // What the cycle model's profiles say, whichever those are.
    GPtrArray *modelled;   // as `functions`, by cycles; or NULL without them
    int64_t cycles[SIDES]; // of all functions
    GArray *system_calls;  // of SystemCall: those whose number matters to the change

    GPtrArray *findings; // of char *: sentences that a reader of the verdict needs
} BenchmarkChange;

// With nothing judged yet.
BenchmarkChange *change_new(const Benchmark *base, const Benchmark *head);
void change_free(BenchmarkChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BenchmarkChange, change_free)

MetricChange *change_metric_at(const BenchmarkChange *change, size_t index);
// That of this name, or NULL.
MetricChange *change_metric(const BenchmarkChange *change, const char *name);
// Of the benchmark itself or of its service; or NULL.
const Profile *change_profile(const Benchmark *side, Mode mode, bool of_service);
void change_say(BenchmarkChange *change, const char *format, ...) G_GNUC_PRINTF(2, 3);
