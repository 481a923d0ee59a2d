// What to measure: one entry of tare.yml with its matrix expanded, or a command line.
#pragma once

#include "model/limit.h"
#include "model/metric.h"

#include <stdint.h>

typedef enum { PAIRING_AUTO, PAIRING_DUET, PAIRING_IN_TURN } Pairing;

// Every member is owned. Strings may be NULL; lists are never NULL.
typedef struct {
    char *name;
    GStrv argv;             // with `shell: true`, /bin/sh -c and the line; may hold {port}
    bool is_suite;          // the program names its own benchmarks
    char *harness;          // the name of a suite's harness, if the user gave it
    char *size_path;        // of the file that a `size` entry measures, which has no `argv`
    char *directory;        // relative to the tree's root
    char *setup, *teardown; // shell lines, run once on each side
    GStrv env;              // NAME=VALUE
    char *stdin_path;
    int64_t timeout_ms; // of one run
    int64_t budget_ms;  // for timing one benchmark, both sides together
    bool budget_is_set; // by the user, so that it is kept even where the verdict is in doubt
    ModeSet modes;
    Pairing pairing;
    bool gate;
    GStrv gate_metrics; // see Benchmark
    GPtrArray *limits;  // of Limit
    bool same_output;
    GHashTable *thresholds; // the name of a mode, a metric or an observed value, to double *
    char *service_run, *service_ready; // shell lines
    GStrv skip_objects;                // globs
    GStrv skip_values;                 // globs of observed values' ids
    GStrv headers;                     // for the calls mode
    GStrv mappings;                    // likewise
} Spec;

// With the defaults.
Spec *spec_new(void);
Spec *spec_copy(const Spec *spec);
void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

// "auto", "duet" or "in-turn".
bool pairing_parse(const char *name, Pairing *pairing, GError **error);

// A NULL value passes on tare's own, if it has one.
void spec_setenv(Spec *spec, const char *name, const char *value);

void spec_set_threshold(Spec *spec, const char *name, double fraction);
// The threshold set under exactly that name, or NULL.
const double *spec_find_threshold(const Spec *spec, const char *name);
// The metric's own threshold, or else its mode's.
double spec_threshold(const Spec *spec, const char *metric, Mode mode);
// A metric of the table, with no rounds, to be judged as this entry says.
Metric *spec_new_metric(const Spec *spec, const char *name, Sampling sampling);
// Drops the limits and gated metrics that none of its modes measures.
void spec_keep_gates_in_modes(Spec *spec);
