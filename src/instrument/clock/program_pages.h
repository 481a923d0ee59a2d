// Moves the sides' programs about in physical memory.
//
// How fast code runs depends on which physical pages hold it, and a file keeps its pages for as
// long as it is cached. Two copies of one program can so differ steadily by several percent, which
// no pairing cancels. New pages for each turn make that bias into noise, which the interval covers.
#pragma once

#include "trial/trial.h"

typedef struct ProgramPages ProgramPages;

// NULL if there is nothing to do: the same file on every side, or a file that is very large or
// cannot be read.
ProgramPages *program_pages_new(Trial *const *trials, size_t count);
void program_pages_free(ProgramPages *pages);

// Drops the files from the page cache and reads them back, unless that has taken too much of the
// time so far. `pages` may be NULL.
void program_pages_renew(ProgramPages *pages, Trial *const *trials, size_t count);
