// Measures a plan on one side or two: each entry in each of its modes, then profiles of what
// changed.
#pragma once

#include "measure/job.h"
#include "measure/selection.h"
#include "workspace/stage.h"

typedef struct {
    const GPtrArray *specs;
    const Selection *selection;
    Engine engine;
    const char *cpu_profile;
    bool wants_profile; // of every benchmark
    bool explains;      // profiles of the benchmarks that changed
    const char *cache_directory;
    void (*show_progress)(const char *activity);
} Plan;

// One side and where its results go.
typedef struct {
    const Side *side;
    const char *const *argv; // replaces every benchmark's command, or NULL
    Run *run;
} Site;

// Results go to each site's run and diagnostics to the last one's. A benchmark that fails is a
// result; an error is what stops tare.
bool session_measure(const Plan *plan, const Site *sites, size_t site_count, GError **error);

// The benchmarks' names, as far as they can be told without measuring.
GPtrArray *session_list(const Plan *plan, const Site *site, GError **error);
