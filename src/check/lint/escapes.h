// Warns of \d, \s, \w and the like, which are plain letters in a POSIX regex.
#pragma once

#include "check/messages.h"

// Looks at the regexes in a directive's pattern. Returns the number of warnings.
size_t warn_of_escapes(const Origin *origin, Span pattern);
