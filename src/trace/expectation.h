// Whether a check file asks about calls that a trace can show. A CHECK-NOT of a misspelt function,
// or of one that a filter left out, would pass whatever the program did.
//
// A line of a trace starts with its function, so only the start of a pattern is read for names.
#pragma once

#include "trace/api.h"

// Fails for the first directive that names a function that is not traced. A word that may as well
// be part of a string is judged only once there is a `trace`, which is NULL before the run.
bool expectation_verify(const Api *api, const char *check_path, GBytes *trace, GError **error);
