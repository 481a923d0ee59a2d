#include "probes/prune.h"

#include "base/options.h"
#include "core/tally.h"
#include "probes/counts.h"
#include "probes/returns.h"

enum {
    NODE_BUDGET = 200000,
    // Kept counts, beyond two for each slot: any tree has one.
    COUNT_BUDGET = 700000,
    WRITTEN_COUNT_BUDGET = 600000,
    MORE_STACKS = 4, // times those budgets
    MOST_HOT_FRAMES = 2048,
    LEAST_HOT_FRAMES = 64,
    // Instructions. Pruning more often than this costs more than the program does.
    SHORTEST_PERIOD = 500000000,
    // A program is calm if it runs this many instructions for each new node, over a period long
    // enough to pay for filling the tree again.
    CALM_INSTRUCTIONS = 100000,
    CALM_PERIOD = 4 * SHORTEST_PERIOD,
    // A runtime fills the tree as it starts, and the user's code comes only after that.
    RUNTIME_CALM_PERIOD = 50000000,
    PRUNINGS_OF_A_START = 2,
    BINS_PER_DOUBLING = 8,
    BINS = 65 * BINS_PER_DOUBLING,
};

// By node: what a frame and its callees have cost, and how much of that since the last pruning.
typedef struct {
    uint64_t total, recent;
} Heat;

static Heat *heats;
static size_t hot_frames = MOST_HOT_FRAMES;
static size_t nodes_in_use, counts_in_use; // after the last pruning, which could not free them

static size_t kept_excess(void)
{
    size_t kept = counts_kept_size();
    return kept - MINIMUM(kept, 2 * places_slot_count());
}

static uint64_t own_cost(const Node *context)
{
    const KeptCount *kept = counts_kept(context);
    int64_t cost = 0;
    for (size_t i = 0; i < context->kept_count; i++)
        cost += kept_value(kept[i]) * node_sheet(context)->slots[kept_slot(kept[i])].weight;
    return MAXIMUM(cost, 0);
}

static void measure_heat(void)
{
    heats = heats ?: host_reserve(TREE_MAX_NODES * sizeof *heats, PAGE_BYTES);
    for (size_t i = 0; i < tree_size; i++) {
        const Node *node = node_at(tree_order[i]);
        Heat *heat = &heats[node_index(node)];
        *heat = (Heat){own_cost(node), heat->total};
    }
    for (size_t i = tree_size; i-- > 0;) {
        const Node *node = node_at(tree_order[i]);
        Heat *heat = &heats[node_index(node)];
        heat->recent = heat->total - MINIMUM(heat->recent, heat->total);
        heats[node_index(node_at(node->from))].total += heat->total;
    }
}

static size_t bin_of(uint64_t cost)
{
    if (cost < BINS_PER_DOUBLING)
        return cost;
    int doublings = 63 - __builtin_clzl(cost);
    return (size_t)doublings * BINS_PER_DOUBLING + (cost >> (doublings - 3)) % BINS_PER_DOUBLING;
}

// The lowest bin, never that of no cost, from which on there are at most `count` nodes.
static size_t lowest_bin(const uint32_t *bins, size_t count)
{
    size_t bin = BINS, seen = 0;
    while (bin > 1 && seen + bins[bin - 1] <= count)
        seen += bins[--bin];
    return bin;
}

// Recent cost has a say, or nothing that starts late in a long run could earn a place.
static void mark_hot(size_t count)
{
    uint32_t totals[BINS] = {0}, recents[BINS] = {0};
    for (size_t i = 0; i < tree_size; i++) {
        const Heat *heat = &heats[node_index(node_at(tree_order[i]))];
        totals[bin_of(heat->total)]++;
        recents[bin_of(heat->recent)]++;
    }
    size_t least_total = lowest_bin(totals, count), least_recent = lowest_bin(recents, count / 2);
    TREE_ROOT->is_hot = true;
    for (size_t i = 0; i < tree_size; i++) {
        Node *node = node_at(tree_order[i]);
        const Heat *heat = &heats[node_index(node)];
        node->is_hot = node_caller(node)->is_hot &&
                       (bin_of(heat->total) >= least_total || bin_of(heat->recent) >= least_recent);
        node->is_cold = !node->is_hot;
    }
}

static void omit(Node *node)
{
    Node *frame = node_frame(node), *anchor = node_caller(frame);
    if (anchor->is_hot)
        return;
    while (!anchor->is_hot)
        anchor = node_caller(anchor);
    Node *omitted = tree_omit(anchor, node_target(frame));
    if (node->kept_calls)
        counts_move_calls(node, omitted);
    if (node->kept_count)
        counts_move_costs(node, node == frame ? omitted
                                              : node_at(tree_cross(omitted, node_sheet(node))->to));
}

static void need(Node *node)
{
    node->is_needed = true;
}

static void free_unused_nodes(void)
{
    counts_end_moves();
    for (size_t i = 0; i < tree_size; i++) {
        Node *node = node_at(tree_order[i]);
        node->is_needed = node->has_kept || node->suspended;
        if (heats && !node->is_hot)
            heats[node_index(node)].total = 0;
    }
    need(counts_current());
    returns_visit(need);
    tree_sweep();
}

// Omitted frames grow in number with the hot ones, so fewer of those make the room last longer.
static void choose_hot_frames(void)
{
    static uint64_t pruned_at;
    uint64_t period = tally_executed() - pruned_at;
    pruned_at += period;
    if (!tree_is_crowded)
        hot_frames = MOST_HOT_FRAMES;
    else if (period < SHORTEST_PERIOD)
        hot_frames = MAXIMUM(hot_frames / 2, LEAST_HOT_FRAMES);
    else if (period / 4 > SHORTEST_PERIOD)
        hot_frames = MINIMUM(hot_frames * 2, MOST_HOT_FRAMES);
}

static void prune(size_t most_nodes, size_t most_excess)
{
    size_t count;
    counts_holders(&count);
    // Nodes that were made while nothing was counted can go at no loss.
    if (count < most_nodes && kept_excess() <= most_excess && !tree_is_crowded) {
        free_unused_nodes();
        if (tree_size <= most_nodes)
            return;
    }
    choose_hot_frames();
    tree_is_crowded = true;
    // Memory is short, and most of the table is for code that will not run again.
    targets_withdraw_all();
    measure_heat();
    for (;; hot_frames /= 2) {
        mark_hot(hot_frames);
        const NodeId *holders = counts_holders(&count);
        for (size_t i = 0; i < count; i++)
            omit(node_at(holders[i]));
        free_unused_nodes();
        if (hot_frames == LEAST_HOT_FRAMES ||
            (tree_size <= most_nodes && kept_excess() <= most_excess))
            return;
    }
}

// The contexts in use do not fit the live memory.
static bool settles_too_often(void)
{
    static uint64_t settled_at;
    uint64_t period = tally_executed() - settled_at;
    settled_at += period;
    return tree_is_crowded && period < SHORTEST_PERIOD / 10;
}

static size_t scaled(size_t budget)
{
    return options.more_stacks ? budget * MORE_STACKS : budget;
}

static bool is_within_budget(void)
{
    return tree_size < MAXIMUM(scaled(NODE_BUDGET), nodes_in_use * 3 / 2) &&
           kept_excess() < MAXIMUM(scaled(COUNT_BUDGET), counts_in_use * 3 / 2);
}

// A varied start may give way to a simple loop, whose stacks would all stay omitted. So the tree
// may grow again once it is calm. It may also fill again, so the next wait is twice as long.
static void end_crowding_if_calm(void)
{
    static uint64_t looked_at;
    static size_t former_size;
    static unsigned tries;
    uint64_t wait = (uint64_t)(options.more_stacks ? RUNTIME_CALM_PERIOD : CALM_PERIOD) << tries;
    if (tally_executed() < looked_at + wait)
        return;
    uint64_t period = tally_executed() - looked_at;
    bool is_calm = tree_size >= former_size && tree_size - former_size < period / CALM_INSTRUCTIONS;
    looked_at += period;
    former_size = tree_size;
    if (tree_is_crowded && is_calm) {
        counts_settle();
        tree_is_crowded = false;
        tries++;
    }
}

void prune_make_room(void)
{
    static size_t prunings;
    end_crowding_if_calm();
    if (!counts_need_settling() && is_within_budget())
        return;
    counts_settle();
    bool too_often = settles_too_often();
    // Pruning makes them fewer if there can be fewer hot frames, or if many contexts are new.
    // Failing that, memory is cheaper than settling.
    bool may_shrink =
        too_often && (hot_frames > LEAST_HOT_FRAMES || tree_size > nodes_in_use * 5 / 4);
    if (too_often && !may_shrink)
        counts_allow_more();
    if (!may_shrink && is_within_budget())
        return;
    prune(NODE_BUDGET / 3, COUNT_BUDGET / 3);
    if (options.more_stacks && ++prunings <= PRUNINGS_OF_A_START)
        tree_is_crowded = false;
    nodes_in_use = tree_size;
    counts_in_use = kept_excess();
}

void prune_for_writing(void)
{
    counts_settle();
    if (kept_excess() > scaled(WRITTEN_COUNT_BUDGET))
        prune(scaled(NODE_BUDGET), scaled(WRITTEN_COUNT_BUDGET));
}
