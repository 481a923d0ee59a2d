// How a metric's rounds or a benchmark's observed values are spread.
#pragma once

#include "base/json.h"
#include "model/run.h"

// A line of minimum, percentiles and maximum, then a small histogram, each line after `indent`.
// Nothing for a metric whose rounds are all equal.
void distribution_append_metric(GString *out, const char *indent, const Metric *metric);
// The same from buckets, so that the percentiles are estimates.
void distribution_append_observed(GString *out, const char *indent, const Observed *observed);

// A quantile of observed values, as if those in each bucket were evenly spread.
double distribution_estimate(const Observed *observed, double fraction);

// {"count", "min", "p5", "p25", "p50", "p75", "p95", "p99", "max",
//  "histogram": [{"low", "high", "count"}]}, or null where there are no values.
json_t *distribution_json_metric(const Metric *metric);
json_t *distribution_json_observed(const Observed *observed);
