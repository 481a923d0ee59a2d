// `tare run REVISION` and `tare run A..B`: past commits, measured into the history.
#pragma once

#include "cli/invocation.h"

// The commit that `name` stands for or, for A..B, each first parent after A up to B, oldest first.
// There is at least one.
GStrv history_commits(const Project *project, const char *name, GError **error);
// Stores each commit as soon as it is measured, and then reports. Returns the exit status.
int history_measure(Invocation *invocation, const char *name, const char *const *commits,
                    GError **error);
