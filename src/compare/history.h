// Each benchmark's values along the commit graph, with the steps and the drift in them.
#pragma once

#include "model/run.h"

typedef struct {
    const Run *run; // the latest of its commit
    double value;   // the median over all runs of that commit
    double step;    // the ratio of the level after to the level before, if one starts here; or 0
} Point;

// A run in which the benchmark failed, of a commit at which it never passed.
typedef struct {
    const Run *run;
    const char *cause;
    size_t before; // the index of the first point after it
} Failure;

// One metric of one benchmark in one environment. Unlike environments never share a series.
typedef struct {
    const char *benchmark; // its present name
    const Metric *metric;  // the latest
    char *environment;     // in words
    GArray *points;        // of Point, oldest first
    double drift;     // the ratio that small changes add up to, steps aside, if it counts; or 0
    GArray *failures; // of Failure, oldest first
} Series;

// Follows `renamed` (old name to new; may be NULL) to the name that is in use now.
const char *history_present_name(GHashTable *renamed, const char *name);

// Of Series, which borrow from `runs` and `renamed`. `order` lists commits oldest first; runs of
// other commits or of uncommitted work are left out. If it is NULL, every run is a point.
GPtrArray *history_new(const GPtrArray *runs, const char *const *order, GHashTable *renamed);

// Sets `step` in each point and returns the drift. Exact values have no noise.
double history_find_changes(GArray *points, double threshold, bool exact);
