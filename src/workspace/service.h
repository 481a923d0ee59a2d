// A server that runs for as long as a benchmark is measured.
#pragma once

#include "base/process.h"

// A port on the loopback address that is free now and is not `taken`; or 0 and an error.
int service_free_port(const int *taken, size_t taken_count, GError **error);

// Starts `server` and returns once `ready` succeeds, which it is given until its timeout to do.
Process *service_start(const Command *server, const ProcessOptions *options, const Command *ready,
                       GError **error);
// Ends and frees it. Fails if it had ended already, since measurements made since are void.
bool service_stop(Process *service, Outcome *outcome, GError **error);
