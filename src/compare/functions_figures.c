#include "compare/functions_figures.h"

#include "compare/system_calls.h"
#include "model/profile_analysis.h"

static void add(Figures *figures, Figure figure, int side, int64_t cost)
{
    figures->of[figure][side] = cost_add(figures->of[figure][side], cost);
}

static void sum_figure(FunctionFigures *sums, const Graph *graph, int index, Figure figure,
                       const bool *recursions)
{
    const Side *side = &graph->sides->sides[index];
    const Profile *profile = side->profile;
    size_t column = 0;
    profile_find_column(profile, figure_column(figure), &column, NULL);
    g_autofree int64_t *totals = g_new0(int64_t, profile_stack_count(profile));
    for (StackId stack = profile_stack_count(profile); stack-- > 1;) {
        int64_t cost = profile_cost(profile, stack, column);
        if (cost && figure == FIGURE_FAULT_CYCLES && system_call_at(profile, stack))
            cost = 0;
        uint32_t match = side_match(side, stack);
        uint32_t holder = side_match(side, graph->charges[index][stack].holder);
        add(&sums->held[match], figure, index, cost);
        if (holder != match)
            add(&sums->held[holder], figure, index, cost);
        StackId caller = profile_stack_caller(profile, stack);
        totals[stack] = cost_add(totals[stack], cost);
        totals[caller] = cost_add(totals[caller], totals[stack]);
        if (!recursions[stack])
            add(&sums->total[match], figure, index, totals[stack]);
    }
}

FunctionFigures function_figures_sum(const Graph *graph)
{
    const Side *sides = graph->sides->sides;
    if (!figures_are_in(sides[SIDE_BASE].profile) || !figures_are_in(sides[SIDE_HEAD].profile))
        return (FunctionFigures){0};
    size_t count = graph->sides->match_count;
    FunctionFigures sums = {g_new0(Figures, count), g_new0(Figures, count)};
    for (int side = 0; side < SIDES; side++) {
        g_autofree bool *recursions = profile_stack_recursions(sides[side].profile);
        for (int figure = 0; figure < FIGURE_COUNT; figure++)
            sum_figure(&sums, graph, side, figure, recursions);
    }
    return sums;
}

void function_figures_clear(FunctionFigures *figures)
{
    g_free(figures->held);
    g_free(figures->total);
}
