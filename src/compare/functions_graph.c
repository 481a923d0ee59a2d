#include "compare/functions_graph.h"

#include "model/runtime_code.h"

typedef struct {
    Graph *graph;
    GHashTable *ids; // caller and callee to their link plus one
} Builder;

static uint32_t find_link(Builder *builder, uint32_t caller, uint32_t callee)
{
    // The table hashes only the low half of a pointer.
    void *key = GSIZE_TO_POINTER((uint64_t)caller << 32 | (callee ^ caller * 2654435761U));
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->ids, key));
    if (!id) {
        Link link = {caller, callee};
        id = g_array_append_val(builder->graph->links, link)->len;
        g_hash_table_insert(builder->ids, key, GUINT_TO_POINTER(id));
    }
    return id - 1;
}

static Charge enter(Builder *builder, int index, StackId stack, uint32_t caller)
{
    const Sides *sides = builder->graph->sides;
    const Side *side = &sides->sides[index];
    uint32_t id = find_link(builder, caller, side_match(side, stack));
    Link *link = graph_link(builder->graph, id);
    link->total[index] += side->total[stack];
    link->calls[index] += side->calls[stack];
    link->is_called[index] |= !side_frame(side, stack)->inlined;
    link->is_uncounted |= caller == NO_MATCH || side_frame(side, stack)->inlined ||
                          !sides->sides[SIDE_BASE].counts_calls ||
                          !sides->sides[SIDE_HEAD].counts_calls;
    return (Charge){id, stack, stack};
}

static bool is_stub(const Side *side, StackId stack)
{
    const Function *function = profile_function(side->profile, side_frame(side, stack)->function);
    return g_str_has_suffix(function->name, "@plt");
}

static Charge charge(Builder *builder, int index, StackId stack)
{
    const Graph *graph = builder->graph;
    const Side *side = &graph->sides->sides[index];
    StackId caller = profile_stack_caller(side->profile, stack);
    uint32_t match = side_match(side, stack);
    // With nobody's function above it, even a runtime's stands for itself.
    if (!caller || graph->is_runtime[side_match(side, graph->charges[index][caller].holder)])
        return enter(builder, index, stack, NO_MATCH);
    Charge above = graph->charges[index][caller];
    if (graph->is_runtime[match]) {
        bool is_entry = !above.entry || (above.entry == caller && is_stub(side, caller));
        return (Charge){above.link, above.node, above.holder, is_entry ? stack : above.entry};
    }
    if (!sides_share(graph->sides, match))
        return (Charge){above.link, above.node, stack};
    uint32_t node = side_match(side, above.node);
    return enter(builder, index, stack, sides_share(graph->sides, node) ? node : NO_MATCH);
}

static void add_side(Builder *builder, int index)
{
    Graph *graph = builder->graph;
    const Side *side = &graph->sides->sides[index];
    size_t count = profile_stack_count(side->profile);
    Charge *charges = graph->charges[index] = g_new0(Charge, count);
    g_autofree uint32_t *holders = g_new0(uint32_t, count);
    for (StackId stack = 1; stack < count; stack++) {
        charges[stack] = charge(builder, index, stack);
        graph_link(graph, charges[stack].link)->cost[index] += (double)side_cost(side, stack);
        holders[stack] = side_match(side, charges[stack].holder);
    }
    graph->held[index] = id_groups_make(holders, 1, count, graph->sides->match_count);
}

static void group_links(Graph *graph)
{
    size_t count = graph->links->len, matches = graph->sides->match_count;
    g_autofree uint32_t *callers = g_new(uint32_t, count), *callees = g_new(uint32_t, count);
    for (uint32_t id = 0; id < count; id++) {
        callers[id] = MIN(graph_link(graph, id)->caller, matches);
        callees[id] = graph_link(graph, id)->callee;
    }
    graph->outgoing = id_groups_make(callers, 0, count, matches + 1);
    graph->incoming = id_groups_make(callees, 0, count, matches);
}

Graph *graph_new(const Sides *sides)
{
    Graph *graph = g_new(Graph, 1);
    *graph =
        (Graph){sides, g_new0(bool, sides->match_count), g_array_new(false, false, sizeof(Link))};
    for (uint32_t match = 0; match < sides->match_count; match++) {
        const Function *function = sides_function(sides, match);
        // All of a stripped library's inner functions are one, which is part of those that it
        // exports.
        bool is_inner = function && *(char *)sides->matching->names->pdata[match] == '[' &&
                        strstr(function->module ?: "", ".so");
        graph->is_runtime[match] = is_inner || (function && function_is_runtime(function));
    }
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    Builder builder = {graph, ids};
    for (int side = 0; side < SIDES; side++)
        add_side(&builder, side);
    group_links(graph);
    return graph;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    g_free(graph->is_runtime);
    g_array_unref(graph->links);
    id_groups_clear(&graph->incoming);
    id_groups_clear(&graph->outgoing);
    for (int side = 0; side < SIDES; side++) {
        g_free(graph->charges[side]);
        id_groups_clear(&graph->held[side]);
    }
    g_free(graph);
}

GArray *graph_order(const Graph *graph)
{
    uint32_t root = graph->sides->match_count;
    g_autofree uint32_t *next = g_memdup2(graph->outgoing.start, (root + 1) * sizeof *next);
    g_autofree bool *seen = g_new0(bool, root + 1);
    g_autofree uint32_t *path = g_new(uint32_t, root + 1), *order = g_new(uint32_t, root + 1);
    size_t depth = 0, first = root + 1;
    for (path[depth++] = root; depth;) {
        uint32_t node = path[depth - 1];
        if (next[node] == graph->outgoing.start[node + 1]) {
            order[--first] = path[--depth];
            continue;
        }
        uint32_t callee = graph_link(graph, graph->outgoing.ids[next[node]++])->callee;
        if (!seen[callee])
            path[depth++] = callee;
        seen[callee] = true;
    }
    return g_array_append_vals(g_array_new(false, false, sizeof *order), order + first + 1,
                               root - first);
}
