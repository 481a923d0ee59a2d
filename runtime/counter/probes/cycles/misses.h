// What a branch costs when its predictor was wrong.
//
// Real predictors see much further back than these, and so know when a loop of a fixed length ends.
// In their place, a miss is free if it keeps coming at the same distance from the one before.
#pragma once

#include "probes/cycles/sites.h"

// Says whether it was charged.
bool misses_add(Site *site);
void misses_forget(void);
