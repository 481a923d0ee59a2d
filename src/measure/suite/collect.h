// Turns what an ended launch left behind into results, and learns from it what the suite holds.
#pragma once

#include "measure/suite/launch.h"

// Fills in `report` and `results`. Sets `failure` if there is none yet but the program did not
// report as it should: a launch never passes with nothing to show.
void launch_collect(Launch *launch, Job *job, size_t side);

// Whether a counted program dumped only empty regions, as one does that expects to be counted from
// its start.
bool launch_never_started_counting(const Launch *launch);
