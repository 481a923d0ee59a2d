// The words that go with a verdict: what failed, what is in doubt, and where metrics disagree.
#pragma once

#include "compare/change.h"

// "faster, but uses more memory". NULL where the verdict and the one metric that moved say it all.
char *findings_headline(const BenchmarkChange *change);
// Appends to change->findings, once the verdict and the metrics' roles are decided.
void findings_add(BenchmarkChange *change);
// Whether the sentence on that metric's doubt is left to one that is about all such benchmarks: its
// time is inconclusive, and its count is unchanged.
bool findings_omit_doubt(const BenchmarkChange *change, const MetricChange *metric);
