// The rounds of one timed metric on every side. Round i of each side comes from the same turn.
#pragma once

#include "compare/judge.h"
#include "model/spec.h"
#include "schedule/turn.h"

typedef struct {
    Metric *sides[MOST_SIDES];
    const SideList *timed; // the schedule's
    bool settled;          // it then takes no more rounds, so that its verdicts stand
} Track;

// `name` is a row of the table of metrics. `timed` holds every side as yet, and must outlive it.
Track track_new(const char *name, Sampling sampling, const Spec *spec, const SideList *timed);
void track_clear(Track *track);

// Adds the member of Timing at `offset`, unless a side could not tell it.
void track_add(Track *track, const Timing *timings, size_t offset);
void track_drop_rounds(Track *track);
void track_set_error_rate(Track *track, double error_rate);

size_t track_length(const Track *track);
// The baseline's, whose threshold is everyone's.
const Metric *track_baseline(const Track *track);
// That side against the baseline.
MetricChange track_judge(const Track *track, size_t side);
// Whether sampling may stop, as far as this metric alone goes: every side has its verdict and, of
// three or more, each is told from its neighbours in rank or is as good as level with them.
bool track_may_settle(const Track *track);

// Gives `into` a copy of that side's metric and returns it; NULL if it has no rounds.
Metric *track_hand_over(const Track *track, size_t side, Benchmark *into);
