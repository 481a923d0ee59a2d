// The modes in which a suite's results are counts: instructions, cache and memory.
#pragma once

#include "measure/job.h"

// Measures the libtare benchmark `name`, or with NULL the clients. `has_values` is set if a
// benchmark observed any.
bool tally_measure(Job *job, Mode mode, const char *name, bool *has_values, GError **error);
// Adds the profile of that benchmark, or of those of the clients' that are in `names`.
bool tally_explain(Job *job, Mode mode, const char *name, const char *const *names, GError **error);
