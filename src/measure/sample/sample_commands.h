// Profiles whole commands, running them again and again until the samples tell something.
#pragma once

#include "measure/sample/sampler.h"

typedef struct {
    const Command *command;
    const char *root; // or NULL
    // The CPU time of one run as timing found it, or 0. If all have one, samples give only the
    // shares of it, so that a change in the machine's speed is blamed on no function.
    double cpu_ns;
    // Filled in, and the caller's. Both stay NULL where sampling is impossible. A command that
    // fails still has the profile of what it did, and is not run again.
    Profile *profile; // CPU time per run
    GError *failure;  // a TARE_ERROR_FAILED or TARE_ERROR_TIMEOUT
} SampledCommand;

// Runs the commands in turn, so that all meet the same machine: each at least once, and then until
// each has enough samples or `budget_ms` is spent. Fails only for what must stop tare.
bool sample_commands(SampledCommand *commands, size_t count, int64_t budget_ms,
                     Diagnostics *diagnostics, GError **error);
