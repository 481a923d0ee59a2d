#include "compare/figures.h"

#include "model/cycles.h"
#include "model/metric.h"

// A miss in the last level costs about this many in the first.
enum { L1_MISSES_PER_LAST = 20 };

const char *figure_column(Figure figure)
{
    static const char *const COLUMNS[FIGURE_COUNT] = {[CAUSE_INSTRUCTIONS] =
                                                          COLUMN_INSTRUCTION_CYCLES,
                                                      [CAUSE_LATENCY] = COLUMN_LATENCY_CYCLES,
                                                      [CAUSE_BRANCHES] = COLUMN_BRANCH_CYCLES,
                                                      [CAUSE_MEMORY] = COLUMN_MEMORY_CYCLES,
                                                      [CAUSE_KERNEL] = COLUMN_KERNEL_CYCLES,
                                                      [FIGURE_CYCLES] = METRIC_CYCLES,
                                                      [FIGURE_INSTRUCTIONS] = METRIC_INSTRUCTIONS,
                                                      [FIGURE_BRANCH_MISSES] = METRIC_BRANCH_MISSES,
                                                      [FIGURE_L1D_MISSES] = METRIC_L1D_MISSES,
                                                      [FIGURE_LLC_MISSES] = METRIC_LLC_MISSES,
                                                      [FIGURE_SYSTEM_CALLS] = METRIC_SYSTEM_CALLS,
                                                      [FIGURE_PAGE_FAULTS] = METRIC_PAGE_FAULTS,
                                                      [FIGURE_FAULT_CYCLES] = COLUMN_KERNEL_CYCLES};
    return COLUMNS[figure];
}

bool figures_are_in(const Profile *profile)
{
    bool has_all = profile != NULL;
    for (int figure = 0; has_all && figure < FIGURE_COUNT; figure++)
        has_all = profile_find_column(profile, figure_column(figure), &(size_t){0}, NULL);
    return has_all;
}

// Positive where it moved as the cycles did.
static double movement(const Figures *figures, Figure figure)
{
    const int64_t *cycles = figures->of[FIGURE_CYCLES], *own = figures->of[figure];
    double change = (double)own[SIDE_HEAD] - (double)own[SIDE_BASE];
    return cycles[SIDE_HEAD] >= cycles[SIDE_BASE] ? change : -change;
}

Figure figures_cause(const Figures *figures)
{
    Figure most = CAUSE_INSTRUCTIONS;
    for (Figure cause = most; cause <= CAUSE_KERNEL; cause++)
        most = movement(figures, cause) > movement(figures, most) ? cause : most;
    return most;
}

static Figure event_behind(const Figures *figures, Figure cause)
{
    switch (cause) {
    case CAUSE_INSTRUCTIONS:
        return FIGURE_INSTRUCTIONS;
    case CAUSE_BRANCHES:
        return FIGURE_BRANCH_MISSES;
    case CAUSE_MEMORY:
        return movement(figures, FIGURE_LLC_MISSES) * L1_MISSES_PER_LAST >
                       MAX(movement(figures, FIGURE_L1D_MISSES), 0)
                   ? FIGURE_LLC_MISSES
                   : FIGURE_L1D_MISSES;
    case CAUSE_KERNEL:
        return movement(figures, FIGURE_FAULT_CYCLES) > movement(figures, cause) / 2
                   ? FIGURE_PAGE_FAULTS
                   : FIGURE_SYSTEM_CALLS;
    default:
        return cause;
    }
}

// As many events may cost more: longer reads, or misses that no longer overlap.
Figure figures_evidence(const Figures *figures)
{
    enum { LEAST_SHARE = 4 };
    Figure cause = figures_cause(figures), event = event_behind(figures, cause);
    double most_events = (double)MAX(figures->of[event][SIDE_BASE], figures->of[event][SIDE_HEAD]);
    double most_cycles = (double)MAX(figures->of[cause][SIDE_BASE], figures->of[cause][SIDE_HEAD]);
    return movement(figures, event) * most_cycles * LEAST_SHARE >
                   movement(figures, cause) * most_events
               ? event
               : cause;
}

const char *cause_name(Figure cause)
{
    return (const char *[]){"instructions", "latency", "branches", "memory", "kernel"}[cause];
}
