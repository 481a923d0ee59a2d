// Times one libtare benchmark. Each round is a process of its own, which sets up, warms up and
// then times the same number of iterations on both sides.
#pragma once

#include "measure/job.h"

// Adds the time metrics, throughput and observed values.
bool harness_time(Job *job, const char *name, GError **error);
// Adds only the observed values, which have to come from native runs whatever the mode.
bool harness_observe(Job *job, const char *name, GError **error);

// As many as take the slower side about `target_ns`. A side on which this fails is marked so.
bool harness_choose_iterations(Job *job, const char *name, double target_ns, uint64_t *iterations,
                               GError **error);
