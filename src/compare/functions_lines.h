// Pairs the lines of a function on the two sides, by git's diff or else by a guess. Every report
// that names or lists a line takes it from here.
#pragma once

#include "model/edits.h"
#include "model/profile_analysis.h"

typedef struct {
    uint32_t line[SIDES]; // 0 on a side that lacks it
    uint32_t position;    // its line in the head or, if it was removed, the line that follows there
    int64_t self[SIDES], total[SIDES];
} LineRow;

typedef struct {
    const char *path[SIDES]; // NULL on a side where it is not known
    GArray *hunks;           // of Hunk
    bool is_guessed;
    GArray *rows; // of LineRow, in the order of a diff
} FileLines;

// Of FileLines, from the function's own file. `costs` are of LineCost, for one function, which is
// NULL on a side that lacks it. `edits` may be NULL.
GPtrArray *lines_pair(const Function *const functions[SIDES], GArray *const costs[SIDES],
                      const Edits *edits);
// Adds rows without cost for those lines of the head (if it has the file), and for the lines that
// git says were removed among them.
void file_lines_fill(FileLines *file, uint32_t first, uint32_t last);

typedef struct {
    const char *file; // or NULL
    uint32_t line;    // or 0
} SourceLine;

// The line whose self cost gained most or else lost most, as the head numbers it.
SourceLine lines_find_change(const GPtrArray *files, bool has_grown);
