// What the RUN lines of a lit test say about its prefixes.
#pragma once

#include "check/directive.h"

typedef struct {
    bool present;
    // Every word with a capital letter in them. A wrapper script or a lit substitution may pass any
    // of these to FileCheck.
    GHashTable *words;
    GPtrArray *stems; // the beginnings of prefixes that end in a substitution, as in CHECK-%os
} RunLines;

// Adds the prefixes that the lines declare to `prefixes`, as active ones if `activate`.
void run_lines_read(RunLines *lines, Span text, GArray *prefixes, bool activate);
void run_lines_clear(RunLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunLines, run_lines_clear)

// Whether `word` may be a prefix that the lines mean to use.
bool run_lines_mention(const RunLines *lines, Span word);
