// The predictor of the conditional branches that keep surprising. Each has a two-bit counter for
// every history of the last outcomes of such branches.
//
// Translated code only logs these outcomes, and the log is gone through when it is full or its
// results are needed. Checking each on the spot would make the host mispredict once more, and wait
// for a counter that is seldom in its cache.
#pragma once

#include "probes/cycles/sites.h"

void outcomes_init(void);
void outcomes_forget(void);

// The branch's outcomes are logged from now on.
void outcomes_add_branch(Site *site);
// `stub` is to call outcomes_empty_log().
void outcomes_emit(const Site *site, bool taken, const void *stub, const void *way_on,
                   bool flags_are_free);
// Charges what has been logged. When that happens changes no total.
void outcomes_catch_up(void);
// Once it is full. Now and then, `settle` is called for the busy branches that went only one way in
// it, as many do once a program has started up.
void outcomes_empty_log(void (*settle)(Site *site, bool taken));
