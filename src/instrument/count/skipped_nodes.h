// A call graph in which the cost of skipped nodes can be moved to their callers. A node is a
// function, or a function under one chain of callers; with the latter, the result is exact.
#pragma once

#include "instrument/count/quantity.h"

typedef struct {
    int64_t of[MAX_QUANTITIES];
} Costs;

typedef struct {
    uint32_t caller, callee; // nodes
    uint64_t site, target;   // addresses
    int64_t count;
    Costs inclusive;
    bool reentrant;
    Costs taken; // result: what the calling instruction takes over from moved nodes
} GraphCall;

typedef struct {
    Costs self;
    bool skipped;
    // Results. A skipped node that no other kind of node leads to has nowhere to be moved.
    bool moved;
    uint32_t entry; // if moved: the costliest call by which a node that stays leads to it
} GraphNode;

// The self costs of the moved nodes add up to exactly what the calls of the others have taken.
void skipped_nodes_move(GraphNode *nodes, size_t node_count, GraphCall *calls, size_t call_count);
