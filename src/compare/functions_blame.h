// Shares a change in cost among the functions that caused it.
//
// What a function's cost gains for each call is its own doing. What it gains by being called more
// often is handed to the callers, and on up, until it reaches one that makes more calls than its
// own calls explain. Calls that only move from one caller to another are nobody's doing.
#pragma once

#include "compare/functions_graph.h"

// Cost that arose in `match` and is blamed on another.
typedef struct {
    uint32_t match;
    PartKind kind;
    double amount;
    uint32_t link; // by which it is called, or NO_LINK
} BlamedPart;

typedef struct {
    double amount;      // with its parts
    double cost[SIDES]; // its own, with that of the runtimes that it called
    double ratio;       // of its calls in the head to those in the base, as far as is known
    GArray *parts;      // of BlamedPart, or NULL
} Blame;

// By match.
Blame *blames_new(const Graph *graph);
void blames_free(Blame *blames, size_t count);

// It leaves Blame.amount alone.
void blame_add_part(Blame *blame, BlamedPart part);
