// Looks for one pattern in a stretch of the input, with its variables as they stand.
#pragma once

#include "check/pattern.h"

// A match defines the pattern's variables. SEARCH_IMPOSSIBLE sets `error`, such as for an undefined
// variable. `index` may be NULL.
SearchOutcome pattern_search(Pattern *pattern, Span text, LiteralIndex *index, Span *match,
                             GError **error);

// Spans of the fixed text that a match would contain now, in order. They last until the pattern
// is next searched for or released.
GArray *pattern_literals(Pattern *pattern);

// Equal for patterns that now match the same texts. NULL if that may change from one search to the
// next, as when it defines a variable that it uses, or if a variable is undefined.
GBytes *pattern_identity(Pattern *pattern);

// Frees what is kept between searches.
void pattern_release(Pattern *pattern);
