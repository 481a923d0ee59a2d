// Two bare profiles as two runs of one benchmark, so that they are judged and reported like any.
#pragma once

#include "compare/change.h"
#include "model/record.h"

// The `source` of such runs.
#define SOURCE_PROFILE "profile"

// Takes the profiles. The metric is the total of `column`, or of a column that they have in common.
// A sampled total gets the interval that its number of samples allows.
Record *profile_runs_take(Profile *base, Profile *head, const char *column, GError **error);
// Makes their judged total incomparable if the two count unlike things, such as samples and bytes
// or instructions and cache misses.
void profile_runs_check_alike(BenchmarkChange *change);
