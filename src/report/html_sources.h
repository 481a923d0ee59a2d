// The source text that a run was built from. A saved run may come from anyone, so only files that
// git tracks are read, by relative paths that stay inside the repository.
#pragma once

#include "model/edits.h"
#include "model/run.h"

typedef struct Sources Sources;

// For the repository around the current directory. Outside one, nothing is found.
Sources *sources_new(void);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

// Of char *: the lines of the file as `run` had it. NULL if that is not known, or `run` is NULL.
const GPtrArray *sources_lines(Sources *sources, const Run *run, const char *path);
// Of Hunk, in order: how the file differs between the runs. NULL if that is not known.
const GArray *sources_edits(Sources *sources, const Run *base, const Run *head, const char *path);
