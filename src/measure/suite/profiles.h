// Makes a suite's profiles speak of the user's functions, not of the harness or the interpreter.
#pragma once

#include "measure/suite/launch.h"
#include "measure/suite/suite.h"

bool has_interpreter(const SuiteSide *side);
// The side's skipped objects, and the globs of interpreters.
GStrv runtime_objects(const SuiteSide *side);

// CodSpeed's clients run a benchmark under a function with a name that they all know.
bool profile_has_root_frame(const Profile *profile);
// Replaces a profile of stacks by one without the skipped objects and, where that leaves the user's
// own functions, without the interpreter.
void profile_hide_runtime(Profile **profile, const SuiteSide *side);

// A run made for its profile fails no benchmark, but gets a diagnostic.
bool profile_run_succeeded(const Job *job, const Launch *launch);

// Adds the time profile of the libtare benchmark `name` or, with NULL, of the clients' `names`.
bool profiles_sample(Job *job, const char *name, const char *const *names, GError **error);
