// Runs whole commands again and again, each through a small process of its own: runtime/launch.
#pragma once

#include "trial/trial.h"

typedef struct Launchers Launchers;

Launchers *launchers_new(GError **error);
void launchers_free(Launchers *launchers);

// Before each round of a comparison.
void launchers_begin_round(Launchers *launchers, bool is_in_turn);
// As trials_run(), for trials whose commands are the same each time on a side. Each one's
// `instrument_data` is a Timing, which is filled in.
bool launchers_run(Launchers *launchers, Trial *const *trials, size_t count, GError **error);
