// What comparing a tree with itself shows of each benchmark's noise.
#pragma once

#include "base/json.h"
#include "model/run.h"
#include "report/style.h"

// The figures are fractions, and NaN where a benchmark failed or had too few pairs.
typedef struct {
    const Benchmark *benchmark; // the side that failed, if one did
    const Metric *clock;        // that decides, or NULL
    double noise;               // the standard deviation of one pair's ratio
    double detectable;          // within the budget
    double suggested;           // a threshold to match
} NoiseFloor;

// Of NoiseFloor, for each benchmark of `head`. It borrows from the runs.
GArray *calibration_new(const Run *base, const Run *head);

GString *calibration_text(const GArray *calibration, const Style *style);
json_t *calibration_json(const GArray *calibration, const Diagnostics *diagnostics);
