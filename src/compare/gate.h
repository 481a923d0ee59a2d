// What the user said must pass or fail, whatever the usual rule makes of a benchmark.
#pragma once

#include "compare/change.h"

// Whether the benchmark's `gate:` lists the metric, or the mode of which it is a deciding one.
bool gate_names(const Benchmark *benchmark, const Metric *metric);
// With `gate: [METRIC]`, those metrics fail the gate by themselves, and no others do.
void gate_apply_metrics(BenchmarkChange *change);
// Says so where the sides print different things, which with `same_output` is a failure.
void gate_apply_output(BenchmarkChange *change);
// Whether `same_output` fails the head.
bool gate_fails_output(const Benchmark *base, const Benchmark *head);
// A head that is over one of its `limits` has regressed, even one that is new.
void gate_apply_limits(BenchmarkChange *change);

// Appends a sentence (of owned char *) for each limit that the benchmark is over or that could not
// be checked, and returns whether it is over any.
bool gate_check_limits(const Benchmark *benchmark, GPtrArray *sentences);
// Whether a benchmark that gates is over a limit.
bool gate_run_is_over_limit(const Run *run);
