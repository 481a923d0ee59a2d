// What code costs when it first runs: its pages are faulted in, and no cache or predictor knows it.
// That is much of a short command's time.
//
// It is charged for each branch, since pages and lines depend on where the linker puts things.
// Regions stand for a program's steady state, and are charged nothing.
#pragma once

#include "base/host.h"

void cold_init(void);
// The branch there runs for the first time since the cache was flushed.
void cold_note_branch(uint64_t address);
