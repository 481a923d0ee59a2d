// Runs launches natively, and answers them over their FIFOs.
#pragma once

#include "measure/suite/launch.h"

typedef struct {
    int core;         // to pin them to, or -1
    Sampler *sampler; // or NULL; for a single launch
} Serving;

// Runs them all at once. Two are a duet: neither starts its loop before the other is ready. What
// the user's program does wrong goes into its launch's `failure`, and is no error here.
bool launches_serve(const Job *job, Launch *const *launches, size_t count, Serving serving,
                    GError **error);
