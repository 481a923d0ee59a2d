#include "model/call_graph.h"

static int64_t edge_cost(const CallGraph *graph, EdgeId edge)
{
    return profile_edge_cost(graph->profile, edge, graph->column);
}

static FunctionId callee_of(const CallGraph *graph, EdgeId edge)
{
    return profile_edge(graph->profile, edge)->callee;
}

static int costlier_edge_first(const void *left, const void *right, void *graph)
{
    int64_t first = edge_cost(graph, *(const EdgeId *)left);
    int64_t second = edge_cost(graph, *(const EdgeId *)right);
    return (first < second) - (first > second);
}

static void index_stacks(CallGraph *graph)
{
    const Profile *profile = graph->profile;
    size_t count = profile_stack_count(profile);
    for (StackId stack = 1; stack < count; stack++) {
        StackId caller = profile_stack_caller(profile, stack);
        FunctionId owner = caller ? graph->owner[caller] : profile_stack_function(profile, stack);
        graph->owner[stack] = owner;
        graph->self[owner] =
            cost_add(graph->self[owner], profile_cost(profile, stack, graph->column));
    }
    graph->stacks = id_groups_make(graph->owner, 1, count, profile_function_count(profile));
}

static void index_edges(CallGraph *graph)
{
    size_t count = profile_edge_count(graph->profile);
    size_t functions = profile_function_count(graph->profile);
    g_autofree FunctionId *callees = g_new(FunctionId, count);
    for (EdgeId edge = 0; edge < count; edge++) {
        FunctionId caller = graph->owner[profile_edge(graph->profile, edge)->site];
        FunctionId callee = callee_of(graph, edge);
        graph->caller[edge] = caller;
        callees[edge] = callee;
        if (caller == callee)
            continue;
        graph->uncalled[caller] = cost_add(graph->uncalled[caller], edge_cost(graph, edge));
        graph->uncalled[callee] = cost_subtract(graph->uncalled[callee], edge_cost(graph, edge));
    }
    graph->outgoing = id_groups_make(graph->caller, 0, count, functions);
    graph->incoming = id_groups_make(callees, 0, count, functions);
    for (FunctionId function = 0; function < functions; function++) {
        const uint32_t *start = &graph->outgoing.start[function];
        g_qsort_with_data(graph->outgoing.ids + start[0], (int)(start[1] - start[0]),
                          sizeof(EdgeId), costlier_edge_first, graph);
        graph->uncalled[function] = cost_add(graph->uncalled[function], graph->self[function]);
    }
}

static FunctionId *find_cycles(const CallGraph *graph);

// tare's own engine puts no cost on a call into a running function, so within a cycle one member
// seems to have cost from nowhere and another to lose as much. Only the cycle's balance is real.
static void settle_uncalled(CallGraph *graph)
{
    size_t count = profile_function_count(graph->profile);
    g_autofree int64_t *balances = g_new0(int64_t, count);
    for (FunctionId function = 0; function < count; function++) {
        int64_t *balance = &balances[graph->cycle[function]];
        *balance = cost_add(*balance, graph->uncalled[function]);
    }
    for (FunctionId function = 0; function < count; function++)
        graph->uncalled[function] =
            MAX(MIN(graph->uncalled[function], balances[graph->cycle[function]]), 0);
}

CallGraph *call_graph_new(const Profile *profile, size_t column)
{
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){
        .profile = profile,
        .column = column,
        .owner = g_new0(FunctionId, profile_stack_count(profile)),
        .caller = g_new0(FunctionId, profile_edge_count(profile)),
        .self = g_new0(int64_t, profile_function_count(profile)),
        .uncalled = g_new0(int64_t, profile_function_count(profile)),
    };
    index_stacks(graph);
    index_edges(graph);
    graph->cycle = find_cycles(graph);
    settle_uncalled(graph);
    return graph;
}

void call_graph_free(CallGraph *graph)
{
    if (!graph)
        return;
    g_free(graph->owner);
    g_free(graph->caller);
    id_groups_clear(&graph->stacks);
    id_groups_clear(&graph->outgoing);
    id_groups_clear(&graph->incoming);
    g_free(graph->self);
    g_free(graph->uncalled);
    g_free(graph->cycle);
    g_free(graph);
}

static bool is_recursive(const CallGraph *graph, EdgeId edge)
{
    return profile_edge(graph->profile, edge)->reentrant ||
           graph->caller[edge] == callee_of(graph, edge);
}

static int likelier_root_first(const void *left, const void *right, void *data)
{
    const CallGraph *graph = data;
    int64_t first = graph->uncalled[*(const FunctionId *)left];
    int64_t second = graph->uncalled[*(const FunctionId *)right];
    return (first < second) - (first > second);
}

// The reverse of the order in which a depth-first search finishes with the functions.
static FunctionId *reverse_postorder(const CallGraph *graph, bool follow_recursive)
{
    size_t count = profile_function_count(graph->profile), unplaced = count;
    FunctionId *order = g_new0(FunctionId, count);
    g_autofree FunctionId *starts = g_new(FunctionId, count), *path = g_new(FunctionId, count);
    g_autofree uint32_t *next = g_memdup2(graph->outgoing.start, count * sizeof(uint32_t));
    g_autofree bool *seen = g_new0(bool, count);
    for (FunctionId function = 0; function < count; function++)
        starts[function] = function;
    g_qsort_with_data(starts, (int)count, sizeof *starts, likelier_root_first, (void *)graph);

    for (size_t i = 0; i < count; i++) {
        size_t depth = 0;
        if (!seen[starts[i]])
            path[depth++] = starts[i];
        while (depth) {
            FunctionId function = path[depth - 1];
            seen[function] = true;
            if (next[function] == graph->outgoing.start[function + 1]) {
                order[--unplaced] = path[--depth];
                continue;
            }
            EdgeId edge = graph->outgoing.ids[next[function]++];
            if (!seen[callee_of(graph, edge)] &&
                (follow_recursive || (!is_recursive(graph, edge) && edge_cost(graph, edge) > 0)))
                path[depth++] = callee_of(graph, edge);
        }
    }
    return order;
}

FunctionId *call_graph_order(const CallGraph *graph)
{
    return reverse_postorder(graph, false);
}

// Kosaraju's algorithm.
static FunctionId *find_cycles(const CallGraph *graph)
{
    size_t count = profile_function_count(graph->profile);
    FunctionId *cycle = g_new0(FunctionId, count);
    g_autofree FunctionId *order = reverse_postorder(graph, true);
    g_autofree FunctionId *pending = g_new(FunctionId, count);
    g_autofree bool *seen = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        size_t waiting = 0;
        if (!seen[order[i]])
            pending[waiting++] = order[i];
        seen[order[i]] = true;
        while (waiting) {
            FunctionId function = pending[--waiting];
            cycle[function] = order[i];
            const IdGroups *incoming = &graph->incoming;
            for (size_t k = incoming->start[function]; k < incoming->start[function + 1]; k++) {
                FunctionId caller = graph->caller[incoming->ids[k]];
                if (!seen[caller])
                    pending[waiting++] = caller;
                seen[caller] = true;
            }
        }
    }
    return cycle;
}

// Outside cycles, a total is self cost plus outgoing calls. Within one it is the calls to the
// function that are not recursive; where those are not marked, the cycle's own cost bounds it.
int64_t *call_graph_totals(const CallGraph *graph)
{
    size_t count = profile_function_count(graph->profile);
    const FunctionId *cycle = graph->cycle;
    int64_t *totals = g_memdup2(graph->uncalled, count * sizeof(int64_t));
    g_autofree int64_t *cycle_totals = g_new0(int64_t, count);
    g_autofree size_t *members = g_new0(size_t, count);
    for (FunctionId function = 0; function < count; function++) {
        cycle_totals[cycle[function]] =
            cost_add(cycle_totals[cycle[function]], graph->self[function]);
        members[cycle[function]]++;
    }
    for (EdgeId edge = 0; edge < profile_edge_count(graph->profile); edge++) {
        FunctionId caller = graph->caller[edge], callee = callee_of(graph, edge);
        int64_t cost = edge_cost(graph, edge);
        if (!is_recursive(graph, edge))
            totals[callee] = cost_add(totals[callee], cost);
        if (cycle[caller] != cycle[callee])
            cycle_totals[cycle[caller]] = cost_add(cycle_totals[cycle[caller]], cost);
    }
    for (FunctionId function = 0; function < count; function++) {
        int64_t whole = cycle_totals[cycle[function]];
        int64_t bounded = members[cycle[function]] > 1 ? MIN(totals[function], whole) : whole;
        totals[function] = MAX(bounded, graph->self[function]);
    }
    return totals;
}
