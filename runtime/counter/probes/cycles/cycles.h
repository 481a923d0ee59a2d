// The model of --cycles: what a present-day processor and kernel would take to run the program.
//
// It is fast because the usual case is decided in translated code, by a check that writes nothing:
// the line is in the first cache, or the branch went its usual way. A branch that has none only
// logs its outcome. The rest calls the model.
//
//   throughput.c  prices each block once, when it is translated
//   loops.c       finds the way round a loop once it is hot, and chains.c how long a trip must wait
//   branches.c    learns which conditional branches have a usual way; outcomes.c predicts the rest
//   indirect.c    predicts the other branches, and misses.c prices the misses of all
//   accesses.c    places the checks of addresses; caches.c and pages.c deal with those that fail
//   cold.c        prices the first run of code
//   kernel.c      prices system calls
//   ledger.c      adds it all up, by stack too if there is a probe
//
// Nothing depends on the host, and as little as can be on addresses, which an edit anywhere moves.
// So caches have no sets, there is none for instructions, and predictors know a branch by its order
// of arrival. prices.h has every price.
#pragma once

#include "core/model.h"

// After the probe, if there is one, has been set.
const Model *cycles_model(void);
