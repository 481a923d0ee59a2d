// Conditional branches.
//
// Most branches nearly always go one way, and should cost nothing to model. So a new branch is
// watched for a while, and if it has a bias, the check on its usual way is removed. One that keeps
// surprising is varied, and left to outcomes.h unless it settles down again.
//
// A jump that goes backwards is watched in the same way, to find the loops that are hot.
#pragma once

#include "core/model.h"

// As in the Model.
void branches_begin_taken(const Run *run, const Block *block, const Instruction *jump,
                          bool is_marked);
void branches_end_taken(const Run *run, const Block *block, const Instruction *jump);
