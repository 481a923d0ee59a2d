// Runs one round: a trial on each side, from the harness's command to the instrument's
// observations.
//
// A round is run again, on every side alike, when the harness or the instrument has learnt how to
// do better, when it was the first and filled a cache, and when sides that ran at once failed.
#pragma once

#include "measure/entry.h"

// What a pass asks of each of its rounds.
typedef struct {
    Instrument *instrument;
    const char *const *listed; // the benchmarks to ask for, or NULL for the unlisted ones
    GHashTable *wanted;        // the names to observe, or NULL for all that are selected
    bool runs_failed_sides;    // for the profile of a program that was killed
} Target;

typedef struct {
    Round round;               // as it was run, without the sides that had no part in it
    GStrv listed[MOST_SIDES];  // what each was asked for
    Trial *trials[MOST_SIDES]; // by side, or NULL
    Trial *services[MOST_SIDES];
    bool is_final[MOST_SIDES];           // its failure stands, even if the others are run again
    GPtrArray *observations[MOST_SIDES]; // for each window; NULL if it is unwanted or has failed
} RoundResult;

void round_result_clear(RoundResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RoundResult, round_result_clear)

// `result` starts zeroed. The trials' failures are left in them.
bool round_run(Entry *entry, const Target *target, const Round *round, RoundResult *result,
               GError **error);
