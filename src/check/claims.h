// The stretches of input that the directives of one DAG group have matched, which may not overlap.
//
// FileCheck starts each directive's search at the group's start and, when a match overlaps a claim,
// goes on after that claim. A pattern that recurs would discard the same matches every time, so its
// search resumes where the last one ended, unless a later claim would have changed its course.
#pragma once

#include "check/span.h"

typedef struct Claims Claims;

Claims *claims_new(const char *start, bool may_overlap);
void claims_free(Claims *claims);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claims, claims_free)

// Begins a directive, and returns where its search starts. See pattern_identity().
const char *claims_resume_take(Claims *claims, GBytes *identity);
// For a match found from `position`. If it overlaps a claim, moves that on and returns false.
bool claims_add(Claims *claims, Span match, const char **position);
// From the start of the first claim to the end of the last.
Span claims_hull(const Claims *claims);
