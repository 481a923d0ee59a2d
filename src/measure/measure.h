// From revisions or commands to a record: the one measuring loop, and what surrounds it.
//
// Three things are kept apart, so that each can be added to without touching the others:
//
//     a harness     says what is measured   harness/harness.h
//     an instrument says how                instrument/instrument.h
//     a schedule    says how often          schedule/schedule.h
//
// This module joins them. From the outside in:
//
//     revisions.c says which sides the revisions and variants make
//     measure.c  builds the sides, and takes the plan's entries one by one
//     entry.c    sets an entry up on every side, and keeps its results
//     modes.c    chooses the passes: each mode, then profiles of what changed (explain.c)
//     pass.c     the loop: while a schedule wants a round, run it and hand over what was seen
//     round.c    one trial on each side; every retry and fallback is here
//
// A benchmark that fails is a result, and the others go on. An error is what stops tare.
#pragma once

#include "instrument/instrument.h"
#include "measure/selection.h"
#include "workspace/workspace.h"

typedef struct {
    const GPtrArray *specs;
    const Selection *selection;
    unsigned shard, shard_count;
    InstrumentSettings settings;
    const char *repository;         // or NULL
    const Diagnostics *diagnostics; // of reading tare.yml and of building
    const GPtrArray *variants;      // of Variant; may be empty
    const char *const *overlay;     // files of the work tree to lay over every commit; may be empty
    size_t family_size;             // entries that share the chance of a false alarm
    bool wants_profile;             // of every benchmark
    bool explains;                  // with profiles of the benchmarks that changed
    const char
        *definition; // a digest of what is run and how, by which stored runs are known; or NULL
    bool has_equal_sides; // any may be the baseline, so the first that builds is
    bool spans_history;   // so that any side may be older than a benchmark
    void (*show_progress)(const char *activity);
} Plan;

// Builds the sides and measures them together. The first is the baseline, if there are several.
// `requests` end in the order of the record's runs.
Record *measure_sides(const Plan *plan, Workspace *workspace, SideRequest *requests, size_t count,
                      GError **error);

typedef struct {
    const char *commit; // NULL for the work tree
    const char *label;
} Revision;

// The same for revisions. The variants of one revision are its sides. Several revisions are
// compared in each variant, whose name the benchmarks then carry.
Record *measure_revisions(const Plan *plan, Workspace *workspace, const Revision *revisions,
                          size_t count, GError **error);

typedef struct {
    const char *label;
    const char *const *argv;
} CommandSide;

// Measures in the current directory, building nothing. Each command takes the place of the plan's
// only entry on one side.
Record *measure_commands(const Plan *plan, const CommandSide *commands, size_t count,
                         GError **error);

// The benchmarks' names. The work tree is built only if a suite has to be asked.
GPtrArray *measure_names(const Plan *plan, Workspace *workspace, Diagnostics *diagnostics,
                         GError **error);
