// Guessing how a file was edited from the costs of its lines, where git cannot tell.
#pragma once

#include "model/edits.h"

// Of Hunk. Both arrays are of LineCost: one function's in one file, each line once. The function
// starts `shift` lines later in the head.
GArray *alignment_guess(GArray *const costs[SIDES], int64_t shift);
