// Which of the files that a header includes belong to its library.
#pragma once

#include "trace/tokens.h"

// Sets `is_own` on the named headers, which are paths or names as in #include, and on what they
// include from their own directory tree or from outside the system's, the C library excepted.
void ownership_assign(Tokens *tokens, const char *const *headers);

// For a header that only includes others: counts those as named too.
void ownership_widen(Tokens *tokens);
