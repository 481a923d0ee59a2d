// Finding the functions that one side knows by another name.
#pragma once

#include "compare/functions_matching.h"

// Moves each renamed function of the base into the match of its successor.
void renames_join(Matching *matching, const Profile *const profiles[SIDES], ColumnPair columns,
                  const Edits *edits);
