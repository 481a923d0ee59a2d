// Skips the text in which a regex cannot match, at one table look-up a byte. States of the
// deterministic automaton are built as the text calls for them, in bounded memory.
#pragma once

#include "check/regex/nfa.h"

typedef struct Dfa Dfa;

// `nfa` is borrowed, and used as scratch space during a scan.
Dfa *dfa_new(Nfa *nfa);
void dfa_free(Dfa *dfa);

// NULL if nothing matches in `window`, else a place shortly before the leftmost match. The window
// ends at a newline or at the end of `text`.
const char *dfa_scan(Dfa *dfa, Span text, Span window);
