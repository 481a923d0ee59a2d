#include "instrument/count/skipped_nodes.h"

#include "model/profile.h"

static const uint32_t NONE = UINT32_MAX;

// Each node's calls, in and out, are lists threaded through arrays.
typedef struct {
    uint32_t first_out, first_in;
    uint32_t rank; // among moved nodes: callees come before callers, except around a cycle
    Costs pending;
} Links;

typedef struct {
    GraphNode *nodes;
    GraphCall *calls;
    Links *links;
    uint32_t *next_out, *next_in;
    GArray *ranked; // of nodes
} Graph;

// Depth first, without recursion. It uses up the lists of outgoing calls.
static void rank_from(Graph *graph, uint32_t root, GArray *path)
{
    g_array_append_val(path, root);
    while (path->len > 0) {
        uint32_t node = g_array_index(path, uint32_t, path->len - 1);
        Links *links = &graph->links[node];
        if (links->first_out == NONE) {
            g_array_set_size(path, path->len - 1);
            links->rank = graph->ranked->len;
            if (graph->nodes[node].moved)
                g_array_append_val(graph->ranked, node);
            continue;
        }
        uint32_t callee = graph->calls[links->first_out].callee;
        links->first_out = graph->next_out[links->first_out];
        if (graph->nodes[callee].skipped && !graph->nodes[callee].moved) {
            graph->nodes[callee].moved = true;
            g_array_append_val(path, callee);
        }
    }
}

// Whether cost may flow back along the call without ever coming round again.
static bool leads_out(const Graph *graph, uint32_t call)
{
    uint32_t caller = graph->calls[call].caller;
    return !graph->nodes[caller].moved ||
           graph->links[caller].rank > graph->links[graph->calls[call].callee].rank;
}

static uint32_t costliest_way_out(const Graph *graph, uint32_t node)
{
    uint32_t best = NONE;
    for (uint32_t call = graph->links[node].first_in; call != NONE; call = graph->next_in[call]) {
        if (leads_out(graph, call) && (best == NONE || graph->calls[call].inclusive.of[0] >
                                                           graph->calls[best].inclusive.of[0]))
            best = call;
    }
    return best;
}

static void hand_back(Graph *graph, uint32_t call, size_t column, int64_t cost)
{
    uint32_t caller = graph->calls[call].caller;
    Costs *costs =
        graph->nodes[caller].moved ? &graph->links[caller].pending : &graph->calls[call].taken;
    costs->of[column] = cost_add(costs->of[column], cost);
}

static void share_among_callers(Graph *graph, uint32_t node, size_t column)
{
    const Links *links = &graph->links[node];
    int64_t cost = cost_add(graph->nodes[node].self.of[column], links->pending.of[column]);
    int64_t weight = 0;
    for (uint32_t call = links->first_in; call != NONE; call = graph->next_in[call])
        weight =
            cost_add(weight, leads_out(graph, call) ? graph->calls[call].inclusive.of[column] : 0);

    int64_t left = cost;
    for (uint32_t call = links->first_in; weight > 0 && call != NONE; call = graph->next_in[call]) {
        if (!leads_out(graph, call))
            continue;
        int64_t share = (__int128)cost * graph->calls[call].inclusive.of[column] / weight;
        hand_back(graph, call, column, share);
        left = cost_subtract(left, share);
    }
    hand_back(graph, costliest_way_out(graph, node), column, left);
}

void skipped_nodes_move(GraphNode *nodes, size_t node_count, GraphCall *calls, size_t call_count)
{
    g_autofree Links *links = g_new(Links, node_count);
    g_autofree uint32_t *next_out = g_new(uint32_t, call_count);
    g_autofree uint32_t *next_in = g_new(uint32_t, call_count);
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(uint32_t));
    Graph graph = {nodes, calls, links, next_out, next_in, ranked};
    for (uint32_t node = 0; node < node_count; node++)
        links[node] = (Links){NONE, NONE};
    for (uint32_t call = 0; call < call_count; call++) {
        next_out[call] = links[calls[call].caller].first_out;
        next_in[call] = links[calls[call].callee].first_in;
        links[calls[call].caller].first_out = links[calls[call].callee].first_in = call;
    }

    for (uint32_t node = 0; node < node_count; node++) {
        if (!nodes[node].skipped)
            rank_from(&graph, node, path);
    }
    for (size_t i = 0; i < ranked->len; i++) {
        for (size_t column = 0; column < MAX_QUANTITIES; column++)
            share_among_callers(&graph, g_array_index(ranked, uint32_t, i), column);
    }
    for (size_t i = ranked->len; i-- > 0;) {
        uint32_t node = g_array_index(ranked, uint32_t, i);
        uint32_t call = costliest_way_out(&graph, node);
        nodes[node].entry =
            nodes[calls[call].caller].moved ? nodes[calls[call].caller].entry : call;
    }
}
