// Annotations, as the workflow commands that GitHub Actions reads from a step's output.
#pragma once

#include "report/view.h"

// From a line of the measured file to that line on the page where it is annotated.
typedef unsigned (*Renumbering)(const char *file, unsigned line);

// Worst first, and no more of a kind than a step may have.
void github_append_view(const View *view, Renumbering renumber, GString *out);
void github_append_run(const Run *run, GString *out);
