// Guesses where a pattern that matched nowhere was meant to match.
#pragma once

#include "check/span.h"

// The part of one line that takes the fewest edits to hold `literals` (an array of Span) in order,
// with anything between them. Looks only at the beginning of a large text. False if nothing is
// near.
bool nearest_miss(const GArray *literals, Span text, Span *miss);
