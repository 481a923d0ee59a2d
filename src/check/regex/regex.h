// POSIX extended regular expressions over bytes, as FileCheck reads them: the leftmost and then
// longest match wins, and neither "." nor a negated set matches a newline.
#pragma once

#include "check/literal.h"

typedef struct Regex Regex;

typedef enum { SEARCH_FOUND, SEARCH_ABSENT, SEARCH_IMPOSSIBLE } SearchOutcome;

// Fails with TARE_ERROR_BAD_DATA for bad syntax and TARE_ERROR_UNSUPPORTED past a limit.
Regex *regex_new(Span source, bool ignore_case, GError **error);
void regex_free(Regex *regex);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regex, regex_free)

// Checks the syntax only.
bool regex_count_groups(Span source, unsigned *count, GError **error);
// Appends a regex that matches just `text`.
void regex_append_escaped(GString *source, Span text);

// Spans of the fixed text that every match contains, in order.
const GArray *regex_literals(const Regex *regex);

// `index` may be NULL. SEARCH_IMPOSSIBLE sets `error`: back-references took too long to match.
SearchOutcome regex_search(Regex *regex, Span text, LiteralIndex *index, Span *match,
                           GError **error);
// What a group matched in the last successful search. The group is inside no repetition or choice.
Span regex_group(Regex *regex, unsigned number);
