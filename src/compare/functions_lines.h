// Finding the line of a function on which its cost changed, when the lines may have moved.
#pragma once

#include "model/profile_analysis.h"

// Both arrays are of LineCost, for one function, with self costs in one unit. Returns the entry of
// `grown` that gained most over its counterpart in `other`, or NULL if no line is known.
const LineCost *lines_find_growth(GArray *grown, GArray *other);
