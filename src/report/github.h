// Annotations, as the workflow commands that GitHub Actions reads from a step's output.
#pragma once

#include "report/view.h"

// Worst first, and no more of a kind than a step may have.
void github_append_view(const View *view, GString *out);
void github_append_run(const Run *run, GString *out);
