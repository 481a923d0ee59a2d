// CodSpeed's Node plugins need flags on node's own command line. Asked through a variable, a plugin
// writes them to a file and exits as soon as it is imported; any other program just runs.
#pragma once

#include "base/command.h"

#include <stdbool.h>

// `directory` is the launch's own.
void node_flags_ask(Command *command, const char *directory);
// NULL if nothing answered.
GStrv node_flags_answer(const char *directory);
// The flags in an answer, or NULL if it is not JSON.
GStrv node_flags_parse(const char *text, size_t length);

// Gives the flags to the command if it is node, and otherwise to any `node` that it finds in PATH.
// Those that only feed a profiler, and slow the program, are left out unless it `is_profiled`.
bool node_flags_apply(Command *command, const char *const *flags, bool is_profiled,
                      const char *directory, GError **error);
