// The call graph that both sides have in common, in which a change can be followed to its source.
//
// Its nodes are the functions that ran on both sides and are no part of a runtime. All else counts
// as part of the node that called it, so that inlining a function, extracting one or wrapping a
// call moves no cost from one node to another.
#pragma once

#include "compare/functions_side.h"

enum { NO_MATCH = UINT32_MAX, NO_LINK = UINT32_MAX };

// The calls from one node to another.
typedef struct {
    uint32_t caller, callee; // matches; the caller is NO_MATCH at the root of a stack
    double cost[SIDES];      // of the callee, with all that counts as part of it
    double total[SIDES];     // with the nodes that it calls too
    double calls[SIDES];
    bool is_called[SIDES]; // and not only inlined
    bool is_uncounted;     // inlined on a side, or sampled
} Link;

// Where the cost of one stack counts.
typedef struct {
    uint32_t link;
    StackId node;   // itself or its ancestor: the innermost frame of a node
    StackId holder; // the same for any function that is no part of a runtime; else itself
    StackId entry;  // the outermost frame of a runtime below the holder, or STACK_EMPTY
} Charge;

typedef struct {
    const Sides *sides;
    bool *is_runtime;            // by match
    GArray *links;               // of Link
    IdGroups incoming, outgoing; // links by match; those from the root follow the last match's
    Charge *charges[SIDES];      // by stack
    IdGroups held[SIDES];        // stacks by the match of their holder
} Graph;

Graph *graph_new(const Sides *sides);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

static inline Link *graph_link(const Graph *graph, uint32_t id)
{
    return &g_array_index(graph->links, Link, id);
}

// Of uint32_t: the nodes, callers before callees as far as recursion allows.
GArray *graph_order(const Graph *graph);
