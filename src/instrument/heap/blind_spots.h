// Tells from the recorder's table what it could not see or keep.
#pragma once

#include "alloc/table.h"
#include "base/diagnostics.h"

// Warns of each cause, and returns false if they leave no figure worth reporting. `is_whole_run`
// says that one window was open from the start, so that no allocation at all is suspect.
bool blind_spots_report(const AllocTable *table, bool is_whole_run, Diagnostics *diagnostics);
