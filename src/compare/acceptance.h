// Regressions that a change declares to be intended, in a commit trailer:
//     Tare-Accept: parse/*
//     Tare-Accept: parse/* up to 5%
#pragma once

#include "model/run.h"

#define ACCEPTANCE_TRAILER "Tare-Accept"

// Marks the head's regressed benchmarks that `trailer`, the value of one in `commit`, covers.
void acceptance_apply(const Run *base, Run *head, const char *commit, const char *trailer);
