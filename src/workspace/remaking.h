// Finds out by trial whether a side would have made the same as another did, at a path outside
// the trees. Its build and its set-up are repeated in a spare tree, and its run in its own.
#pragma once

#include "workspace/uses.h"

typedef enum { REMADE_NOT, REMADE_ALIKE, REMADE_OTHERWISE } Remade;

// `uses` are of one stage and one kind of maker; `results` gets one for each. What a side may make
// only when it is absent is set aside meanwhile. Fails only if tare cannot go on.
bool remake(const GPtrArray *uses, Remade *results, GError **error);
