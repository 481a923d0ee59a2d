// The cycle model, run unasked where a count or a time has changed under the default modes.
//
// One run on each side gives its figures and its profile. The figures are informative: they fail no
// gate, and a run that fails costs only them. They can keep a count from failing one, though
// (compare/speed.h), so where they would, they are first confirmed in several worlds.
#pragma once

#include "measure/entry.h"

// For the `listed` benchmarks, or with NULL the unlisted ones, which have just been timed.
bool model_run(Entry *entry, const char *const *listed, GError **error);
