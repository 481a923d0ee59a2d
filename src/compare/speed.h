// The rule that answers "is it slower?". The clock answers; a count stands in where it cannot tell.
//
//     The clock                                      The count    Verdict
//     proves a small change in the very same work    unchanged    inconclusive
//     narrowly proves one against it and the model   changed      inconclusive
//     proves any other change                        anything     the clock's
//     leans past the threshold, unproven             not worse    inconclusive
//     rules out the change that the count foretells  changed      unchanged
//     cannot tell, and the model contradicts it      changed      inconclusive
//     anything else                                  changed      the count's
//     anything else                                  unchanged    unchanged
//
// A count is a good witness of ordinary edits and a poor one of deliberate optimisation, which
// often trades a few dear instructions for many cheap ones. A model of cycles knows what each
// costs. One that was asked for takes the count's place where it changed or contradicts it; one
// that was run unasked only holds the count back. The schedule of timings asks the same rule
// whether more pairs are worth their time, so the two cannot disagree.
#pragma once

#include "compare/judge.h"

// How much more pairs of runs are worth.
typedef enum {
    DOUBT_NONE,   // the verdict is sure
    DOUBT_SLIGHT, // they might change it: worth the rest of the budget
    DOUBT_GRAVE,  // it may well be wrong without them: worth stretching a default budget
} Doubt;

// What the clock's interval may do to a count that changed.
typedef enum {
    CLOCKED_WORK,    // it times just what was counted
    CLOCKED_PROCESS, // it also times the start of a process, which dilutes any change
    CLOCKED_SERVICE, // it is mostly the kernel's networking, so only a proven change speaks
} Clocked;

// Any metric may be NULL.
typedef struct {
    const MetricChange *count, *wall, *cpu;
    Clocked clocked;
    const MetricChange *model, *system_calls;
} SpeedEvidence;

typedef struct {
    Verdict verdict;            // incomparable if there is no evidence
    const MetricChange *ground; // the metric that gave it, or NULL
    const MetricChange *clock;  // the one of the two that speaks for time, or NULL
    bool overrules_count;       // the count changed, and the verdict is not the count's
    Doubt doubt;
} Speed;

Speed speed_judge(const SpeedEvidence *evidence);

// Whether the clock's proof is a narrow one from few pairs, and both the count and the model deny
// it.
bool speed_is_outvoted(const SpeedEvidence *evidence);

// Whether the clock proves a change that only the code's addresses account for. An edit moves the
// functions after it, and a tight loop's speed depends on its alignment. Asked of a harness's
// benchmarks, which are such loops and share one binary with code that they never run.
bool speed_is_of_placement(const SpeedEvidence *evidence);

// In the note that says how a benchmark was timed, after the clock's name.
#define METHOD_NOTE_WORDS " time decides, from "
