// Servers of the project that a set-up starts in the background. If they want one port or lock,
// only one side's is left, and all sides' benchmarks would talk to it.
#pragma once

#include "workspace/stage.h"

// Once the watched runs have ended: fails if some sides have such a process and others have none.
bool daemons_check(const Stage *stages, size_t count, GError **error);
