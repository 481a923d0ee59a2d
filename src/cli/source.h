// What a word such as the operand of `show` names: a stored run, a saved file, another tool's
// results or a profile.
#pragma once

#include "cli/subcommand.h"
#include "model/run.h"

typedef struct {
    Run *run;           // either this (the head, of a comparison)
    Profile *profile;   // or this
    Run *base;          // also set for a saved comparison
    GPtrArray *between; // of Run: the sides after that and before `run`; or NULL
    bool is_shard;
    Diagnostics *diagnostics; // from reading it
} Source;

// `word` is a file, "-", a run's number, a revision, or NULL for the latest run. Honours --store
// and --filter.
Source *source_load(const Arguments *arguments, const char *word, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

// The first side of the comparison that the source's run was measured in, or NULL.
Source *source_take_base(const Arguments *arguments, Source *source);

// Reports a source that is no profile, in detail; returns the exit status.
int source_show_results(const Arguments *arguments, Source *source, GError **error);
