// What was measured of a benchmark, as the page needs it.
#pragma once

#include "base/json.h"
#include "compare/comparison.h"

// The Metric list of web/types.d.ts: of two sides that were judged, and of one alone.
json_t *html_judged_metrics(const BenchmarkChange *change);
json_t *html_lone_metrics(const Benchmark *benchmark, bool is_base);

// The Spread list, for each metric and observed value that varies. Either side may be NULL.
json_t *html_spreads(const Benchmark *base, const Benchmark *head);
