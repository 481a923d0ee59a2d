// Nothing tells a profiler of inlined JavaScript, so a function that changed would vanish into its
// caller, and the caller would get the blame.
#pragma once

#include "trial/trial.h"

// Keeps V8 from inlining in any node that the trial starts.
bool node_inlining_turn_off(Trial *trial, GError **error);
