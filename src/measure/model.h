// The cycle model, run unasked where a count or a time has changed under the default modes.
//
// One run on each side gives its figures and its profile. The figures are informative: they fail no
// gate, and a run that fails costs only them. They can keep a count from failing one, though
// (compare/speed.h), so where they would, they are first confirmed in several worlds.
#pragma once

#include "measure/entry.h"

// Does that, if it is due, for the benchmarks of these `names`, which have just been measured in
// the entry's mode. With `are_listed`, each can be asked for.
bool model_run(Entry *entry, const char *const *names, bool are_listed, GError **error);
