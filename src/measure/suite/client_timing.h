// Times a suite's clients. One process gives one figure for each of its benchmarks, so whole
// processes are repeated, base and head in turn, until every benchmark has its verdict.
#pragma once

#include "measure/job.h"

bool clients_time(Job *job, GError **error);
