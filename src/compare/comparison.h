// Two runs judged against each other. It borrows from them, changes neither, and is never stored.
//
// Runs hold only facts: raw rounds, and what the user asked for. Benchmarks are paired by name,
// each metric that both have gets an interval and a verdict (judge.h), and those are combined into
// the benchmark's (verdict.h). Its profiles then say which functions it is due to (functions.h). So
// a stored run gives the same verdicts whenever it is read.
#pragma once

#include "compare/change.h"

typedef struct {
    const Run *base, *head;
    Verdict verdict;
    GPtrArray *benchmarks; // of BenchmarkChange, in the head's order, then the removed
    GPtrArray *findings;   // of char *: sentences about the whole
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
// Of two verdicts, the one that needs attention more.
Verdict verdict_worse(Verdict one, Verdict other);

// For two sound results of one invocation: the modes whose profiles would explain how they or their
// services differ, and their verdict so far, without any explanation.
ModeSet comparison_modes_to_explain(const Benchmark *base, const Benchmark *head);
BenchmarkChange *comparison_judge(const Benchmark *base, const Benchmark *head);
