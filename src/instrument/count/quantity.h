// The figures that each counting mode reports, as metrics and as a profile's columns.
#pragma once

#include "instrument/count/source.h"

typedef struct {
    const char *name;
    int weights[EVENT_COUNT];
    int divisor; // of each event, or 0
} Quantity;

typedef struct {
    const Quantity *items; // the first decides the verdict
    size_t count;
} Quantities;

// Of a mode that Callgrind counts.
enum { MAX_QUANTITIES = 3 };

Quantities quantities_of(Mode mode);
int64_t quantity_value(const Quantity *quantity, const int64_t events[EVENT_COUNT]);
