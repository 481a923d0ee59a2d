// How often each traced call was made, over several rounds. A verdict compares these one by one, so
// one that only varies from run to run must not pass for a change.
#pragma once

#include "model/record.h"

typedef struct CallRanges CallRanges;

CallRanges *call_ranges_new(void);
void call_ranges_free(CallRanges *ranges);

// One round of one side, whose tallies it keeps a reference to.
void call_ranges_add(CallRanges *ranges, size_t side, GPtrArray *tallies);
bool call_ranges_vary(const CallRanges *ranges);
// Gives the benchmark the first round's tallies, less those that vary by more than the sides
// differ.
void call_ranges_finish(const CallRanges *ranges, size_t side, Benchmark *into);
