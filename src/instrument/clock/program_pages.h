// Moves the sides' programs and libraries about in physical memory.
//
// How fast code runs depends on which physical pages hold it, and a file keeps its pages for as
// long as it is cached. Two copies of one program can so differ steadily by several percent, which
// no pairing cancels. New pages for each turn make that bias into noise, which the interval covers.
#pragma once

#include "trial/trial.h"

typedef struct ProgramPages ProgramPages;

// For the commands' programs, unless all are one file, and whatever code they use in their trees.
ProgramPages *program_pages_new(Trial *const *trials, size_t count);
void program_pages_free(ProgramPages *pages);

// Drops the files from the page cache and reads them back, unless that has taken too much of the
// time so far.
void program_pages_renew(ProgramPages *pages, Trial *const *trials, size_t count);
