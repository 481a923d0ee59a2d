// Finds out that a side ran code that is not its own, as when both builds install to one place.
// Both sides would then measure the same, and any change would pass for none.
#pragma once

#include "workspace/stage.h"

// Judges the files that the watched run of `stage`, which is one of `stages`, has read.
bool foreign_code_check(const Stage *stage, const Stage *stages, size_t count, GError **error);
