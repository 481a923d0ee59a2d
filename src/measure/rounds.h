// How often to repeat a count that should be the same each time, but may not be.
#pragma once

#include "measure/job.h"

enum { ROUNDS_AT_MOST = 10 };

// Whether the benchmark `name` (NULL for the entry itself) should be counted once more in `mode`,
// on every side. A difference between the sides is confirmed by a second run, and a count that
// moves is repeated until its spread is known. Once this is false, the metrics of a mode that moved
// on either side are SAMPLING_COUNTED on both.
bool rounds_wanted(Job *job, Mode mode, const char *name);

// Whether the sides differ, so far, by as much as would decide a verdict and so need explaining.
bool rounds_differ_markedly(Job *job, Mode mode, const char *name);

// Appends a round to a metric of job_benchmark(job, side, name), which it adds if it is new. The
// metric is SAMPLING_EXACT until a round is not `steady` or differs from the first.
Metric *rounds_add(Job *job, size_t side, const char *name, const char *metric, const char *unit,
                   Mode mode, double value, bool steady);
