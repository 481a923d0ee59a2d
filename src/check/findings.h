// Tells what became of each search: in messages, and as marks in the input dump.
#pragma once

#include "check/dump.h"
#include "check/pattern.h"

typedef struct Findings Findings;

Findings *findings_new(Origin input, const CheckOptions *options);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

// Shown with -v.
void findings_matched(Findings *findings, const Pattern *pattern, Span match);
// Shown with -vv.
void findings_detail(Findings *findings, const Pattern *pattern, Span where, const char *what);

// Errors. `matched` is how many of a -COUNT directive's matches were found.
void findings_absent(Findings *findings, Pattern *pattern, Span searched, unsigned matched);
void findings_impossible(Findings *findings, const Pattern *pattern, Span searched,
                         const GError *error);
void findings_excluded(Findings *findings, const Pattern *pattern, Span match);
void findings_wrong_line(Findings *findings, const Pattern *pattern, const char *previous_end,
                         Span match, size_t lines_apart);

// Prints the input dump, if the options call for it.
void findings_conclude(Findings *findings, bool passed);
