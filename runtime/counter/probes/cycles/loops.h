// The shortest way from an address to a branch, along the ways that branches have been seen to go.
// It leads through the functions that are called, so that inlining one changes nothing.
#pragma once

#include "core/model.h"

enum { ROUTE_MAX_INSTRUCTIONS = 768, ROUTE_MAX_DEPTH = 3 };

typedef struct {
    uint64_t address;
    Shape shape;
    uint8_t depth; // of calls
    bool forks;    // it is a branch that has gone both ways
    bool is_taken; // a conditional branch, on this route
} Waypoint;

typedef struct {
    size_t count; // 0 if there is no way, or it is too long
    Waypoint points[ROUTE_MAX_INSTRUCTIONS];
} Route;

// Outside calls, it keeps to addresses from `lowest` on. It lasts until the next search.
const Route *loops_find_route(uint64_t start, uint64_t branch, uint64_t lowest);
