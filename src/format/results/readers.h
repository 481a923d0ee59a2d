// The reader of each tool's results, and what they share.
#pragma once

#include "base/json.h"
#include "model/run.h"

// What a tool's figure means in tare's terms.
typedef struct {
    const char *name, *unit;
    Mode mode;
    Sampling sampling;
    bool higher_is_better;
    bool informative;
    double least;
} Quantity;

extern const Quantity QUANTITY_WALL_TIME, QUANTITY_CPU_TIME;
extern const Quantity QUANTITY_BYTES_PER_SECOND, QUANTITY_ALLOCATIONS;

// Adds one round and returns its metric. A value that is not finite, or a metric past the most
// that a benchmark may have, is left out with a warning and gives NULL.
Metric *results_add(Run *run, const char *benchmark, const Quantity *quantity, double value);
// The same for each element of a JSON array, times `scale`.
void results_add_each(Run *run, const char *benchmark, const Quantity *quantity,
                      const json_t *values, double scale);
// `value` may be NULL.
void results_set_environment(Run *run, const char *name, const char *value);
// "name" the first time, then "name #2" and so on. `uses` counts the names, and borrows them.
char *results_unique_name(GHashTable *uses, const char *name);
// Nanoseconds in "ns", "us", "µs", "ms", "s" or "sec"; 0 for anything else.
double results_time_scale(const char *unit);

bool google_benchmark_read(const json_t *document, Run *run, GError **error);
bool hyperfine_read(const json_t *document, Run *run, GError **error);
bool pytest_benchmark_read(const json_t *document, Run *run, GError **error);

bool go_bench_recognise(const char *text);
// Overwrites `text`.
void go_bench_read(char *text, Run *run);
