// Finding fixed text: one piece at a time, or thousands in a single pass.
#pragma once

#include "check/span.h"

// The first occurrences of many literals in one text, which is read once and only as far as needed.
typedef struct LiteralIndex LiteralIndex;

LiteralIndex *literal_index_new(Span text, bool ignore_case);
void literal_index_free(LiteralIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiteralIndex, literal_index_free)

// Copies a non-empty literal. Every literal is added before the first search.
void literal_index_add(LiteralIndex *index, Span literal);

// Where a non-empty literal first occurs in `text`, or NULL. `index` may be NULL and only saves
// time; its own text ends where `text` does and starts no later.
const char *literal_find(Span literal, Span text, bool ignore_case, LiteralIndex *index);
