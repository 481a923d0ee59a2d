// A store's history, kept in a git ref so that it outlives any one machine.
//
// Each run of a commit is one saved file there, named by a digest of its figures. Pushing and
// fetching therefore move only what the other end lacks, and never conflict. The ref may be as
// public as the repository, so the files have the figures alone: no profiles, no program's output.
#pragma once

#include "git/shared_ref.h"
#include "store/store.h"

#define SHARING_REF "refs/tare/history"

typedef struct {
    size_t moved;   // runs
    size_t already; // that were at both ends
} Transfer;

// `project` is the directory of tare.yml within the repository, or "": each has its own history.
bool sharing_push(Store *store, SharedRef *ref, const char *project, Transfer *transfer,
                  GError **error);
// A file that cannot be read is passed over, with a warning.
bool sharing_fetch(Store *store, const SharedRef *ref, const char *project, Transfer *transfer,
                   Diagnostics *diagnostics, GError **error);
