#include "report/html_tree.h"

// In place of a function, for the frames that were left out.
enum { OMITTED = -1 };

static void add_stacks(MergedTree *tree, int index, const Side *side)
{
    tree->estimated |= profile_is_estimated(side->profile);
    g_autofree StackId *merged = g_new0(StackId, profile_stack_count(side->profile));
    for (StackId stack = 0; stack < profile_stack_count(side->profile); stack++) {
        if (stack != STACK_EMPTY)
            merged[stack] = profile_intern_stack(tree->stacks,
                                                 merged[profile_stack_caller(side->profile, stack)],
                                                 side_match(side, stack));
        profile_add_cost(tree->stacks, merged[stack], index, side_cost(side, stack));
    }
}

// Edges know the totals that stacks estimated from them only approach.
static void take_exact_totals(MergedTree *tree, int index, const Side *side,
                              const uint32_t *matches)
{
    if (!side->estimate)
        return;
    g_autoptr(GArray) exact = profile_function_costs(side->original, side->column);
    g_autofree uint32_t *members = g_new0(uint32_t, tree->match_count);
    for (FunctionId function = 0; function < exact->len; function++)
        members[matches[function]]++;
    for (FunctionId function = 0; function < exact->len; function++) {
        // Clones of one function may call each other, so their totals do not add up.
        if (members[matches[function]] == 1)
            g_array_index(tree->costs[index], FunctionCost, matches[function]).total = cost_round(
                (double)g_array_index(exact, FunctionCost, function).total * side->factor);
    }
}

MergedTree *merged_tree_new(const Sides *sides)
{
    MergedTree *tree = g_new0(MergedTree, 1);
    tree->match_count = sides->match_count;
    tree->stacks = profile_new();
    profile_add_column(tree->stacks, "base", "count");
    profile_add_column(tree->stacks, "head", "count");
    for (uint32_t match = 0; match < tree->match_count; match++) {
        char name[16];
        g_snprintf(name, sizeof name, "%u", match);
        FunctionId function = profile_intern_function(tree->stacks, (Function){name});
        profile_intern_frame(tree->stacks, (Frame){function});
    }
    for (int side = 0; side < SIDES; side++) {
        add_stacks(tree, side, &sides->sides[side]);
        tree->costs[side] = profile_function_costs(tree->stacks, side);
        take_exact_totals(tree, side, &sides->sides[side], sides->matching->match[side]);
    }
    return tree;
}

void merged_tree_free(MergedTree *tree)
{
    if (!tree)
        return;
    profile_free(tree->stacks);
    for (int side = 0; side < SIDES; side++)
        g_array_unref(tree->costs[side]);
    g_free(tree);
}

static int heavier_first(const void *left, const void *right)
{
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first < second) - (first > second);
}

// By stack: whether it is among the `most` heaviest. The caller of one that is, is too.
static bool *choose_stacks(const Profile *stacks, size_t most)
{
    size_t count = profile_stack_count(stacks);
    g_autofree int64_t *weights = g_new0(int64_t, count);
    for (StackId stack = count; stack-- > 1;) {
        for (int side = 0; side < SIDES; side++)
            weights[stack] = cost_add(weights[stack], llabs(profile_cost(stacks, stack, side)));
        StackId caller = profile_stack_caller(stacks, stack);
        weights[caller] = cost_add(weights[caller], weights[stack]);
    }
    int64_t too_light = 0;
    size_t ties = 0; // how many of just that weight there is still room for
    if (count > most) {
        g_autofree int64_t *sorted = g_memdup2(weights, count * sizeof *weights);
        qsort(sorted, count, sizeof *sorted, heavier_first);
        too_light = sorted[most];
        while (too_light && ties < most && sorted[most - 1 - ties] == too_light)
            ties++;
    }
    bool *chosen = g_new(bool, count);
    for (StackId stack = 0; stack < count; stack++) {
        bool fills_room = weights[stack] == too_light && ties > 0;
        ties -= fills_room;
        chosen[stack] = stack == STACK_EMPTY || weights[stack] > too_light || fills_room;
    }
    return chosen;
}

typedef struct {
    json_t *callers, *functions, *costs[SIDES];
} Lists;

static size_t add_frame(Lists *lists, size_t caller, int64_t function, const int64_t cost[SIDES])
{
    size_t index = json_array_size(lists->callers);
    json_array_append_new(lists->callers, json_integer((json_int_t)(index - caller)));
    json_array_append_new(lists->functions, json_integer(function));
    for (int side = 0; side < SIDES; side++)
        json_array_append_new(lists->costs[side], json_integer(cost[side]));
    return index;
}

// By stack: the cost of all under it that was not chosen, for each side.
static int64_t *omitted_costs(const Profile *stacks, const bool *chosen)
{
    int64_t *omitted = g_new0(int64_t, profile_stack_count(stacks) * SIDES);
    for (size_t stack = profile_stack_count(stacks); stack-- > 1;) {
        size_t caller = profile_stack_caller(stacks, stack);
        for (int side = 0; side < SIDES && !chosen[stack]; side++) {
            int64_t cost =
                cost_add(omitted[stack * SIDES + side], profile_cost(stacks, stack, side));
            omitted[caller * SIDES + side] = cost_add(omitted[caller * SIDES + side], cost);
        }
    }
    return omitted;
}

json_t *merged_tree_json(const MergedTree *tree, size_t most, GArray *listed)
{
    const Profile *stacks = tree->stacks;
    g_autofree bool *chosen = choose_stacks(stacks, most);
    g_autofree int64_t *omitted = omitted_costs(stacks, chosen);
    g_autofree uint32_t *frames = g_new0(uint32_t, profile_stack_count(stacks));
    g_autofree uint32_t *numbers = g_new0(uint32_t, tree->match_count); // from 1
    for (uint32_t i = 0; i < listed->len; i++)
        numbers[g_array_index(listed, uint32_t, i)] = i + 1;

    Lists lists = {json_array(), json_array(), {json_array(), json_array()}};
    for (size_t stack = 0; stack < profile_stack_count(stacks); stack++) {
        if (!chosen[stack])
            continue;
        const int64_t cost[SIDES] = {profile_cost(stacks, stack, SIDE_BASE),
                                     profile_cost(stacks, stack, SIDE_HEAD)};
        if (stack == STACK_EMPTY) {
            add_frame(&lists, 0, OMITTED, cost);
        } else {
            uint32_t match = profile_stack_function(stacks, stack);
            numbers[match] = numbers[match] ?: g_array_append_val(listed, match)->len;
            frames[stack] = add_frame(&lists, frames[profile_stack_caller(stacks, stack)],
                                      numbers[match] - 1, cost);
        }
        const int64_t *rest = &omitted[stack * SIDES];
        if (rest[SIDE_BASE] || rest[SIDE_HEAD])
            add_frame(&lists, frames[stack], OMITTED, rest);
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "callers", lists.callers, "functions", lists.functions,
                     "base", lists.costs[SIDE_BASE], "head", lists.costs[SIDE_HEAD]);
}
