// Regressions that a change declares to be intended, in a commit trailer:
//     Tare-Accept: parse/*
//     Tare-Accept: parse/* up to 5%
#pragma once

#include "compare/change.h"

#define ACCEPTANCE_TRAILER "Tare-Accept"

// Marks as accepted those of `changes` (of BenchmarkChange) whose regression the trailer covers.
void acceptance_cover(const Trailer *trailer, GPtrArray *changes, Diagnostics *diagnostics);
