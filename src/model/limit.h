// Ceilings on metrics, which fail the gate whatever the base did.
#pragma once

#include <glib.h>

typedef struct {
    char *metric;
    double ceiling; // in the metric's unit
} Limit;

// An empty list of Limit.
GPtrArray *limits_new(void);
// Replaces any limit on the same metric.
Limit *limits_set(GPtrArray *limits, const char *metric, double ceiling);
void limits_set_all(GPtrArray *limits, const GPtrArray *more);
