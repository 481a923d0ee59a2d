// The files that `tare init` writes.
#pragma once

#include "config/detect/detect.h"

// A tare.yml for what was found. With nothing found, its list of benchmarks is empty.
char *starter_config(const Detection *detection);
// Adds what was found to a tare.yml that has no `build` and ends with its list of benchmarks.
char *starter_extend(const char *config, const Detection *detection);

typedef struct {
    const char *source;       // where the job gets tare: an action to use, or a URL to clone
    const char *branch;       // the default one
    const char *subdirectory; // where tare.yml lies in the repository, or ""
} CiSettings;

// For GitHub Actions.
char *starter_workflow(const CiSettings *settings);
// For GitLab CI.
char *starter_pipeline(const CiSettings *settings);
