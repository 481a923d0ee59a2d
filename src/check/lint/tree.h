// Lints a whole test suite.
#pragma once

#include "check/check.h"
#include "check/lint/lint.h"

// Every text file in `paths` and below them, except hidden ones, those behind symbolic links and
// those too large for a check file.
CheckOutcome lint_paths(const GPtrArray *paths, const CheckOptions *options,
                        const Messages *messages);
