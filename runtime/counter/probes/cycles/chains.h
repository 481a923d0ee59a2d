// How long a trip round a loop waits for the trip before it, beyond what its instructions cost.
//
// The loop is run a few times on paper, noting when each register and each stored value is ready.
// The same shows which loads chase pointers, and whether one run of an inner loop needs the last.
#pragma once

#include "probes/cycles/sites.h"

// Sets the waits of a branch that closes a loop, and marks the loop's loads.
void chains_study(Site *site);
