#include "compare/functions_blame.h"

#include <math.h>
#include <string.h>

typedef struct {
    double calls[SIDES]; // an uncounted link is taken to run once for each call of its caller
    double cost[SIDES];
    double amount; // what more or fewer calls by this link cost, with all that they lead to
    bool is_back;  // it closes a cycle
} Flow;

typedef struct {
    uint32_t rank;         // in the order of the graph, from 1
    double entries[SIDES]; // its calls, but for those that close a cycle
    double calls[SIDES];
    double handed;   // what its callees cost because of how often it was called
    double per_call; // its own doing
} Node;

typedef struct {
    const Graph *graph;
    Blame *blames;
    Flow *flows; // by link
    Node *nodes; // by match
} Ledger;

typedef struct {
    const uint32_t *first, *end;
} Ids;

static Ids ids_in(const IdGroups *groups, uint32_t key)
{
    return (Ids){groups->ids + groups->start[key], groups->ids + groups->start[key + 1]};
}

static double gain(const double values[SIDES])
{
    return values[SIDE_HEAD] - values[SIDE_BASE];
}

static double ratio_of(const double calls[SIDES])
{
    return calls[SIDE_BASE] > 0 ? calls[SIDE_HEAD] / calls[SIDE_BASE] : 1;
}

// The nearest to `value` from 0 to `bound`.
static double within(double value, double bound)
{
    return fmin(fmax(value, fmin(bound, 0)), fmax(bound, 0));
}

// How much of a change in `calls` follows from their being made `ratio` times as often.
static double share_explained(const double calls[SIDES], double ratio)
{
    return gain(calls) == 0 ? 0 : within(calls[SIDE_BASE] * (ratio - 1) / gain(calls), 1);
}

void blame_add_part(Blame *blame, BlamedPart part)
{
    blame->parts = blame->parts ?: g_array_new(false, false, sizeof part);
    g_array_append_val(blame->parts, part);
}

static void count_calls(Ledger *ledger, uint32_t match)
{
    Node *node = &ledger->nodes[match];
    Ids ids = ids_in(&ledger->graph->incoming, match);
    for (const uint32_t *id = ids.first; id < ids.end; id++) {
        const Link *link = graph_link(ledger->graph, *id);
        bool is_root = link->caller == NO_MATCH;
        const Node *caller = is_root ? &(Node){.calls = {1, 1}} : &ledger->nodes[link->caller];
        Flow *flow = &ledger->flows[*id];
        flow->is_back = caller->rank >= node->rank;
        for (int side = 0; side < SIDES; side++) {
            double assumed = flow->is_back ? 0 : caller->calls[side];
            flow->cost[side] = link->cost[side];
            flow->calls[side] = !link->is_uncounted                 ? link->calls[side]
                                : is_root || link->total[side] != 0 ? assumed
                                                                    : 0;
            node->calls[side] += flow->calls[side];
            node->entries[side] += flow->is_back ? 0 : flow->calls[side];
        }
    }
    for (const uint32_t *id = ids.first; id < ids.end; id++) {
        if (ledger->flows[*id].is_back && graph_link(ledger->graph, *id)->is_uncounted)
            memcpy(ledger->flows[*id].calls, node->entries, sizeof node->entries);
    }
    ledger->blames[match].ratio = ratio_of(node->calls);
}

// A new link takes over from those that are gone, so that a call that has moved is compared with
// what it cost before.
static void follow_moved_calls(Ledger *ledger, Ids ids)
{
    Flow *heir = NULL;
    for (const uint32_t *id = ids.first; id < ids.end; id++) {
        Flow *flow = &ledger->flows[*id];
        if (graph_link(ledger->graph, *id)->total[SIDE_BASE] == 0 &&
            (!heir || flow->cost[SIDE_HEAD] > heir->cost[SIDE_HEAD]))
            heir = flow;
    }
    for (const uint32_t *id = ids.first; heir && id < ids.end; id++) {
        Flow *flow = &ledger->flows[*id];
        if (flow == heir || graph_link(ledger->graph, *id)->total[SIDE_HEAD] != 0)
            continue;
        heir->calls[SIDE_BASE] += flow->calls[SIDE_BASE];
        heir->cost[SIDE_BASE] += flow->cost[SIDE_BASE];
        *flow = (Flow){.is_back = flow->is_back};
    }
}

static void split_own_cost(Ledger *ledger, Node *node, Ids ids)
{
    for (const uint32_t *id = ids.first; id < ids.end; id++) {
        Flow *flow = &ledger->flows[*id];
        double change = gain(flow->cost);
        if (flow->calls[SIDE_BASE] > 0)
            flow->amount = within(flow->cost[SIDE_BASE] * (ratio_of(flow->calls) - 1), change);
        else if (flow->calls[SIDE_HEAD] > 0)
            flow->amount = change;
        node->per_call += change - flow->amount;
    }
}

// Adds `amount` to the links whose calls changed as the node's did. With none, the node keeps it.
static void hand_up(Ledger *ledger, Node *node, Ids ids, double amount, bool through_cycles)
{
    double sum = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (const uint32_t *id = ids.first; id < ids.end; id++) {
            Flow *flow = &ledger->flows[*id];
            double weight = gain(flow->calls);
            if (weight * amount <= 0 || (flow->is_back && !through_cycles))
                continue;
            if (pass == 0)
                sum += weight;
            else
                flow->amount += amount * weight / sum;
        }
    }
    node->per_call += sum == 0 ? amount : 0;
}

static void cancel_opposites(Ledger *ledger, Ids ids)
{
    double net = 0, gross = 0;
    for (const uint32_t *id = ids.first; id < ids.end; id++)
        net += ledger->flows[*id].amount;
    for (const uint32_t *id = ids.first; id < ids.end; id++)
        gross += ledger->flows[*id].amount * net > 0 ? ledger->flows[*id].amount : 0;
    for (const uint32_t *id = ids.first; id < ids.end; id++)
        ledger->flows[*id].amount *= ledger->flows[*id].amount * net > 0 ? net / gross : 0;
}

static void blame_caller(Ledger *ledger, uint32_t id, double amount)
{
    const Link *link = graph_link(ledger->graph, id);
    if (link->caller == NO_MATCH || link->caller == link->callee) {
        ledger->nodes[link->callee].per_call += amount;
    } else if (fabs(amount) >= 1) {
        ledger->blames[link->caller].amount += amount;
        blame_add_part(&ledger->blames[link->caller],
                       (BlamedPart){link->callee, PART_CALLS, amount, id});
    }
}

static void settle(Ledger *ledger, uint32_t match)
{
    Node *node = &ledger->nodes[match];
    Ids ids = ids_in(&ledger->graph->incoming, match);
    follow_moved_calls(ledger, ids);
    split_own_cost(ledger, node, ids);
    hand_up(ledger, node, ids, node->handed, true);
    cancel_opposites(ledger, ids);
    double from_outside = 0;
    for (const uint32_t *id = ids.first; id < ids.end; id++) {
        const Flow *flow = &ledger->flows[*id];
        if (!flow->is_back)
            continue;
        double explained = flow->amount * share_explained(flow->calls, ratio_of(node->entries));
        from_outside += explained;
        blame_caller(ledger, *id, flow->amount - explained);
    }
    hand_up(ledger, node, ids, from_outside, false);
    for (const uint32_t *id = ids.first; id < ids.end; id++) {
        const Flow *flow = &ledger->flows[*id];
        uint32_t caller = graph_link(ledger->graph, *id)->caller;
        if (flow->is_back)
            continue;
        double explained = 0;
        if (caller != NO_MATCH) {
            explained = flow->amount * share_explained(flow->calls, ledger->blames[caller].ratio);
            ledger->nodes[caller].handed += explained;
        }
        blame_caller(ledger, *id, flow->amount - explained);
    }
}

// A function of one side only, within a node.
typedef struct {
    uint32_t node, match;
    double change;
} Member;

static int member_order(const void *left, const void *right)
{
    const Member *first = left, *second = right;
    return (first->node > second->node) - (first->node < second->node);
}

// Also sums the cost that each function holds, and its parts in runtimes.
static GArray *find_members(Ledger *ledger)
{
    const Graph *graph = ledger->graph;
    size_t count = graph->sides->match_count;
    GArray *members = g_array_new(false, false, sizeof(Member));
    g_autofree uint32_t *slots = g_new0(uint32_t, count); // by node: its latest member plus one
    for (uint32_t match = 0; match < count; match++) {
        for (int index = 0; index < SIDES; index++) {
            const Side *side = &graph->sides->sides[index];
            Ids stacks = ids_in(&graph->held[index], match);
            for (const uint32_t *stack = stacks.first; stack < stacks.end; stack++) {
                double cost = (double)side_cost(side, *stack);
                uint32_t node = side_match(side, graph->charges[index][*stack].node);
                ledger->blames[match].cost[index] += cost;
                if (node == match)
                    continue;
                if (!slots[node] || g_array_index(members, Member, slots[node] - 1).match != match)
                    slots[node] = g_array_append_vals(members, &(Member){node, match}, 1)->len;
                g_array_index(members, Member, slots[node] - 1).change +=
                    index == SIDE_HEAD ? cost : -cost;
            }
        }
    }
    g_array_sort(members, member_order);
    return members;
}

// The node and its members share its doing as they changed that way. Those that changed the other
// way are listed under the one that got most, since they are what it replaced.
static void share_with_members(Ledger *ledger, uint32_t match, const Member *members, size_t count)
{
    double net = ledger->nodes[match].per_call, own = net, gross = 0;
    for (size_t i = 0; i < count; i++) {
        own -= members[i].change;
        gross += members[i].change * net > 0 ? members[i].change : 0;
    }
    own = own * net > 0 ? own : 0;
    gross += own;
    if (gross == 0)
        return;
    ledger->blames[match].amount += own * net / gross;
    Member most = {match, match, own};
    for (size_t i = 0; i < count; i++) {
        if (members[i].change * net <= 0)
            continue;
        ledger->blames[members[i].match].amount += members[i].change * net / gross;
        most = fabs(members[i].change) > fabs(most.change) ? members[i] : most;
    }
    for (size_t i = 0; i < count; i++) {
        if (members[i].change * net < 0)
            blame_add_part(&ledger->blames[most.match],
                           (BlamedPart){members[i].match, PART_OFFSET, members[i].change, NO_LINK});
    }
}

Blame *blames_new(const Graph *graph)
{
    size_t count = graph->sides->match_count;
    g_autofree Flow *flows = g_new0(Flow, graph->links->len);
    g_autofree Node *nodes = g_new0(Node, count);
    Ledger ledger = {graph, g_new0(Blame, count), flows, nodes};
    g_autoptr(GArray) order = graph_order(graph);
    for (uint32_t i = 0; i < order->len; i++)
        nodes[g_array_index(order, uint32_t, i)].rank = i + 1;
    for (uint32_t i = 0; i < order->len; i++)
        count_calls(&ledger, g_array_index(order, uint32_t, i));
    for (uint32_t i = order->len; i-- > 0;)
        settle(&ledger, g_array_index(order, uint32_t, i));

    g_autoptr(GArray) members = find_members(&ledger);
    for (uint32_t match = 0, first = 0, end = 0; match < count; match++, first = end) {
        while (end < members->len && g_array_index(members, Member, end).node == match)
            end++;
        share_with_members(&ledger, match,
                           end > first ? &g_array_index(members, Member, first) : NULL,
                           end - first);
    }
    return ledger.blames;
}

void blames_free(Blame *blames, size_t count)
{
    for (size_t match = 0; match < count; match++)
        g_clear_pointer(&blames[match].parts, g_array_unref);
    g_free(blames);
}
