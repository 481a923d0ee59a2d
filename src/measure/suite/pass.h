// Runs a request once, with whatever instrument its mode needs, and collects the results.
#pragma once

#include "measure/suite/launch.h"

// Natively, on one side. `sampler` may be NULL.
Launch *pass_natively(Job *job, size_t side, const Request *request, Sampler *sampler,
                      GError **error);

// A counter for the job's suite, as earlier passes left it.
Counter pass_counter(Job *job, const Request *request);
// On every side that runs the request: under `counter` if its mode counts, and else natively.
bool pass_on_all_sides(Job *job, const Request *request, Counter *counter, Launches *launches,
                       GError **error);

// Records the launch's failure, if it has one, against its benchmark or the entry.
bool pass_record_failure(Job *job, size_t side, Launch *launch, GError **error);
