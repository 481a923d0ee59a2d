// The timings of one benchmark so far, and the method that they call for: duets or runs in turn,
// and which clock suits it. Private to timed.c.
#pragma once

#include "compare/speed.h"
#include "schedule/schedule.h"
#include "schedule/track.h"
#include "schedule/traits.h"

typedef struct {
    ScheduleOptions options;
    char *no_duets_because;
    SideList timed;
    Traits traits;
    double error_rate; // of one side against the baseline
    Track wall, cpu;   // of runs in turn or alone
    Track duet_cpu;
    Track rss; // of all runs
    Track service_cpu, service_rss;
    bool needs_sizing; // duets have settled on a change too large for them to size
} Method;

// Tracks point into it, so it must not move afterwards.
void method_init(Method *method, const ScheduleOptions *options);
void method_clear(Method *method);

// A warm-up only informs the choice of method.
void method_learn(Method *method, Sampling sampling, const Timing *timings);
void method_add(Method *method, Sampling sampling, const Timing *timings);
// Drops the duets so far and asks for no more. `reason` follows "because".
void method_forbid_duets(Method *method, const char *reason);
// Call after changing the error rate.
void method_review(Method *method);

Sampling method_next_sampling(const Method *method);
// Whether more turns would add nothing.
bool method_is_settled(const Method *method);
// The most that any side's verdict is in doubt.
Doubt method_doubt(const Method *method);

// Gives that side's result the clocks and peak RSS that its timings held, and a note on the method.
void method_hand_over(const Method *method, size_t side, int64_t spent_ms, Benchmark *into);
