// The profiles that say where a change is. A benchmark gets one on every side if it changed in the
// mode that has just been measured, or on request. The cycle model follows the clock: see model.h.
#pragma once

#include "measure/entry.h"

// Whether a profile is wanted whatever the mode will show.
bool explain_is_due_anyway(const Entry *entry);
// Whether some side differs from the first in a way that that mode could explain.
bool explain_has_changed(const Entry *entry, Mode mode, const char *name);
// For the `listed` benchmarks, or with NULL the unlisted ones, which `instrument` has measured.
bool explain(Entry *entry, Instrument *instrument, const char *const *listed, GError **error);
