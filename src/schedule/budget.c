#include "schedule/budget.h"

#include "schedule/schedule.h"

enum {
    // A suite divides this many default budgets among its benchmarks.
    SUITE_BUDGETS = 4,
    // Where that leaves each less than the usual share, it divides up to this many.
    LARGE_SUITE_BUDGETS = 12,
    USUAL_SHARE_MS = 1000,
    // About six pairs. With fewer, too many benchmarks seem to lean one way.
    LEAST_SHARE_MS = 300,
};

int64_t budget_for_sides_us(const Spec *spec, size_t side_count)
{
    int64_t sides = spec->budget_is_set ? 2 : (int64_t)MAX(side_count, 2);
    return spec->budget_ms * 1000 * sides / 2;
}

int64_t budget_share_ms(const Spec *spec, size_t benchmark_count)
{
    if (spec->budget_is_set || benchmark_count <= SUITE_BUDGETS)
        return spec->budget_ms;
    int64_t least_ms = spec->budget_ms * SUITE_BUDGETS / (int64_t)benchmark_count;
    int64_t most_ms = spec->budget_ms * LARGE_SUITE_BUDGETS / (int64_t)benchmark_count;
    return MAX(CLAMP(USUAL_SHARE_MS, least_ms, most_ms), LEAST_SHARE_MS);
}

int64_t budget_spare_us(const Spec *spec, size_t side_count, size_t benchmark_count)
{
    return (benchmark_count > 1 ? SUITE_BUDGETS : TIMED_CAP_BUDGETS) *
           budget_for_sides_us(spec, side_count);
}
