// The sentences that go with a verdict: why it is in doubt, and where its metrics disagree.
#pragma once

#include "compare/comparison.h"

// Appends to change->findings, once the metrics are judged.
void findings_add(BenchmarkChange *change);
