// Judges whether a word that is no directive was meant to be one.
#pragma once

#include "check/lint/run_lines.h"

// A word that opens a line or a comment.
typedef struct {
    Span word;
    Span after;      // the rest of its line
    bool in_comment; // or led in the same way as the file's real directives
} Suspect;

typedef struct {
    Span where;
    char *message;   // NULL if the word is innocent
    bool is_certain; // otherwise it could be prose, or meant for another run
} Slip;

// Only active prefixes can be misspelt; the others are merely known.
Slip find_slip(Suspect suspect, const GArray *prefixes, const RunLines *run_lines);
