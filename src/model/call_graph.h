// The real functions of a profile of edges, seen as a graph in one column.
#pragma once

#include "model/id_groups.h"
#include "model/profile.h"

typedef struct {
    const Profile *profile;
    size_t column;
    FunctionId *owner;  // by stack: the real function in which it starts
    FunctionId *caller; // by edge: the owner of its site
    IdGroups stacks;    // by owner
    IdGroups outgoing;  // edges by caller, costliest first
    IdGroups incoming;  // edges by callee
    int64_t *self;      // by function, with what was inlined into it
    int64_t *uncalled;  // by function: the inclusive cost that no edge accounts for, as in a root
    FunctionId *cycle;  // by function: one member of its strongly connected component
} CallGraph;

CallGraph *call_graph_new(const Profile *profile, size_t column);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

// Every function, callers before callees as far as cycles allow. Edges known to be recursive have
// no say, and of the others the cheap ones tend to be those that point backwards.
FunctionId *call_graph_order(const CallGraph *graph);

// By function: all that was spent while it was running, counted once however deep it recursed.
int64_t *call_graph_totals(const CallGraph *graph);
