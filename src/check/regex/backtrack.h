// Matches regexes with back-references, which no finite automaton can, by trying path after path.
#pragma once

#include "check/regex/code.h"

// Finds the longest match that starts where `window` does and stays inside it. `code` is
// CODE_EXACT. Fills `groups`, the first with the whole match; assertions see all of `text`.
bool backtrack_match(const RegexCode *code, Span text, Span window, Span *groups);
