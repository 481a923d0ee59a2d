// Keeps the environment's secrets out of output that is stored, and that CI uploads with reports.
//
// No list of names is complete, so any value counts that is long enough to be a secret and is not
// known to be harmless. It is replaced by the variable's name, which leaves the text readable.
#pragma once

#include <glib.h>

// `more` are variables beyond tare's own, of which only those named like secrets count; or NULL.
char *mask_secrets(const char *text, char *const *more);
// For a command that names a benchmark, where any other value is likely to be an input.
char *mask_named_secrets(const char *text);
