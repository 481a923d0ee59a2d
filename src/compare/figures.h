// What the cycle model counted in some code on each side, and the cause of the change in it.
#pragma once

#include "model/edits.h"
#include "model/profile.h"

typedef enum {
    // The causes, whose cycles add up to FIGURE_CYCLES.
    CAUSE_INSTRUCTIONS,
    CAUSE_LATENCY,
    CAUSE_BRANCHES,
    CAUSE_MEMORY,
    CAUSE_KERNEL,
    // The metrics.
    FIGURE_CYCLES,
    FIGURE_INSTRUCTIONS,
    FIGURE_BRANCH_MISSES,
    FIGURE_L1D_MISSES,
    FIGURE_LLC_MISSES,
    FIGURE_SYSTEM_CALLS,
    FIGURE_PAGE_FAULTS,
    // The part of CAUSE_KERNEL that is not in system calls.
    FIGURE_FAULT_CYCLES,
    FIGURE_COUNT,
} Figure;

typedef struct {
    int64_t of[FIGURE_COUNT][SIDES];
} Figures;

// The column of a profile that it comes from.
const char *figure_column(Figure figure);
// Whether the profile has all those columns.
bool figures_are_in(const Profile *profile);

// The cause that moved most in the direction in which the cycles did.
Figure figures_cause(const Figures *figures);
// The metric that shows that cause best or, where none does, the cause itself.
Figure figures_evidence(const Figures *figures);
// As in JSON: "branches".
const char *cause_name(Figure cause);
