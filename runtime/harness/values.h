// The histograms behind tare_observe(). Buckets are 1/128 of a power of two wide, so a value is
// kept to within 0.8%, and whole numbers below 256 exactly.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Histogram Histogram;

typedef struct {
    const char *id, *unit;
    double minimum, maximum;
    const Histogram *histogram;
} Value;

typedef struct {
    double low, high; // within the value's minimum and maximum
    uint64_t count;
} ValueBucket;

// Forgets earlier values, and accepts new ones.
void tare_values_begin(void);
void tare_values_accept(bool accept);

// Both iterate from a `position` that starts at 0: values in no set order, and the buckets that
// hold anything in ascending order.
bool tare_values_next(size_t *position, Value *value);
bool tare_values_next_bucket(const Value *value, size_t *position, ValueBucket *bucket);

// Observations that were not finite, or whose id was too long or one too many.
uint64_t tare_values_dropped(void);
