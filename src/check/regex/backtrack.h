// Matches regexes with back-references, which no finite automaton can, by trying path after path.
#pragma once

#include "check/regex/code.h"
#include "check/regex/regex.h"

// Finds the longest match that starts where `window` does and stays inside it. `code` is
// CODE_EXACT. Fills `groups`, the first with the whole match; assertions see all of `text`. Gives
// up when there are too many paths to try.
SearchOutcome backtrack_match(const RegexCode *code, Span text, Span window, Span *groups,
                              GError **error);
