// The files that `tare init` writes.
#pragma once

#include "config/detect/detect.h"

// A tare.yml for what was found. With nothing found, its list of benchmarks is empty.
char *starter_config(const Detection *detection);
// A GitHub Actions workflow for pull requests. `action` is what its `uses:` lines name, and
// `subdirectory` is where tare.yml lies in the repository.
char *starter_workflow(const char *action, const char *subdirectory);
