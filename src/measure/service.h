// A server that runs for as long as a benchmark is measured.
#pragma once

#include "base/process.h"

// A port on the loopback address that is free now and is not `other_than`; or 0 and an error.
int service_free_port(int other_than, GError **error);

// Starts `server` and returns once `ready` succeeds, which it is given until its timeout to do.
Process *service_start(const Command *server, const Command *ready, GError **error);
// Ends and frees it. Fails if it had ended already, since measurements made since are void.
bool service_stop(Process *service, GError **error);
