// Annotations, as the workflow commands that GitHub Actions reads from a step's output.
#pragma once

#include "compare/comparison.h"

// Worst first, and no more of a kind than a step may have.
void github_append_comparison(const Comparison *comparison, GString *out);
void github_append_run(const Run *run, GString *out);
