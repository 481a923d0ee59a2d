// Tells waiting from queueing for a command that starts other programs, by looking at it as it
// runs. The kernel's own account of a process's queueing is lost when its parent reaps it.
#pragma once

#include "protocol.h"

#include <sys/types.h>

// Returns when `child` has ended, without reaping it, and fills in the report's `watch`. Returns at
// once on a kernel that cannot tell when that is.
void watch_until_end(pid_t child, LaunchReport *report);
