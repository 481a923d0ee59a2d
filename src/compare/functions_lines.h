// Finding the line of a function on which its cost changed, when the lines may have moved.
#pragma once

#include "model/profile_analysis.h"

typedef struct {
    const char *file; // or NULL
    uint32_t line;    // or 0
} SourceLine;

// Both arrays are of LineCost, for one function, with self costs in one unit, and are overwritten.
// The function starts `shift` lines later in the head. Returns the line, as the head numbers it,
// that gained most or else lost most; 0 if no line is known.
SourceLine lines_find_change(GArray *base, GArray *head, int64_t shift, bool has_grown);
