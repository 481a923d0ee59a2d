// Nothing tells a profiler of inlined JavaScript, so a function that changed would vanish into its
// caller, and the caller would get the blame.
#pragma once

#include "base/command.h"

#include <stdbool.h>

// Keeps V8 from inlining in any node that the command starts, by a script put in `directory`.
bool node_inlining_turn_off(Command *command, const char *directory, GError **error);
