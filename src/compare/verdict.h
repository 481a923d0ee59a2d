// A benchmark's verdict, from the judgements of its metrics. Nothing else combines them.
//
// 1. Figures that mean nothing are set aside: the whole cost of a program that times itself, and a
//    count that moved only through memory layout (layout.h).
// 2. Speed is one question, to which counts and clocks are witnesses (speed.h). A service is
//    asked it apart from its client.
// 3. Every other metric, such as memory, size or a recorded latency, is a question of its own.
// 4. Any regression makes the verdict regressed; failing that, any improvement makes it improved.
//    But what could not be compared, and a head that has gone silent, never passes for good news.
// 5. `gate: [METRIC]`, `same_output` and `limits` have the last word (gate.h).
#pragma once

#include "compare/change.h"

// How the two sides were measured.
typedef enum {
    SIDES_TOGETHER, // in one invocation of tare, so that their rounds pair up
    SIDES_APART,    // in two, whose times differ with the machine's load and so decide nothing
    SIDES_IMPORTED, // by another tool, whose times are all that there is
} Meeting;

// Sets the verdict, ground, clock, headline and each metric's role, and adds the findings that go
// with them. Both sides are sound, and `metrics` is complete.
void verdict_decide(BenchmarkChange *change, Meeting meeting);
