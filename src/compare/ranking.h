// Several results in order of speed: the sides of one benchmark, or the benchmarks of one suite.
//
// The order is the clock's. Where the clock cannot tell some neighbours apart and contradicts no
// step of the counts' order, it is the counts', as in a verdict (speed.h).
#pragma once

#include "compare/judge.h"
#include "model/record.h"

typedef struct {
    const Run *run;
    const Benchmark *benchmark;
    const Metric *metric;
    size_t rank;         // from 1; equal for neighbours that cannot be told apart
    Judgement judgement; // against the first
} Placing;

typedef struct {
    const char *name; // of the benchmark, or of the suite; NULL for benchmarks in no suite
    bool of_sides;
    GArray *placings; // of Placing, best first; at least two
} Ranking;

// Of Ranking: one for each benchmark that at least two sides measured. They borrow from the runs.
GPtrArray *rankings_of_sides(const Record *record);
// Likewise, one for each suite, and one for the benchmarks that are in none.
GPtrArray *rankings_of_benchmarks(const Run *run);
