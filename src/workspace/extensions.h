// Compiled parts of a Python or Node package that only the user has built. A package that lacks its
// compiled part often falls back on plain code and fails nothing, so a change to that part would
// pass for none.
#pragma once

#include "workspace/stage.h"

// Fails if a watched run has read code that loads one, and no side has it.
bool extensions_check(const Stage *stages, size_t count, GError **error);
