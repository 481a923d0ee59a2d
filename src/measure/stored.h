// Whether the history has a commit's figures already, so that it need not be measured again.
#pragma once

#include "measure/measure.h"

// `runs` is of Run. Those count that this version of tare made of the commit itself, on a machine
// like this one. Together they must hold every selected entry, in each of its modes and variants.
bool stored_covers(const Plan *plan, const GPtrArray *runs, const char *commit);
