// Two runs judged against each other. It borrows from them, and is never stored.
#pragma once

#include "compare/functions.h"
#include "compare/judge.h"
#include "model/run.h"

typedef struct {
    const char *name;
    const Benchmark *base, *head; // either may be NULL
    Verdict verdict;
    bool gates;      // a regression in it fails the run
    GArray *metrics; // of MetricChange, for those that both sides have

    // The profiles that explain the change, if both sides have one.
    const Profile *base_profile, *head_profile;
    const Column *column; // of the head's, in whose unit `functions` are
    GPtrArray *functions; // of FunctionChange, largest first; may be empty
    int64_t whole_delta;  // of all functions, listed or not

    GPtrArray *findings; // of char *: sentences that a reader of the verdict needs
} BenchmarkChange;

typedef struct {
    const Run *base, *head;
    Verdict verdict;
    GPtrArray *benchmarks; // of BenchmarkChange, in the head's order, then the removed
    Diagnostics *diagnostics;
    bool of_profiles; // made from two bare profiles, whose functions are the point
} Comparison;

// `column` names the profiles' column to rank functions by, or is NULL.
Comparison *comparison_new(const Run *base, const Run *head, const char *column);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

size_t comparison_count(const Comparison *comparison, Verdict verdict);
// Failures, then regressions from the largest, then all else in order of interest. Borrowed items.
GPtrArray *comparison_worst_first(const Comparison *comparison);

// The metric that gave the verdict (of several, the first), or NULL.
const MetricChange *change_deciding_metric(const BenchmarkChange *change);
// The function that moved most in the direction of the verdict, or NULL.
const FunctionChange *change_culprit(const BenchmarkChange *change);
