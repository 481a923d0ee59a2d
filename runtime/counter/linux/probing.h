// When the probe and the model begin: with the program or, under --late, when it asks.
//
// A runtime spends far longer on starting and compiling than in a benchmark's window, and both cost
// several times as much with stacks and cycles. Until it asks, it is only counted.
#pragma once

#include "base/host.h"

// Before the program is loaded, and after its record has been begun.
void probing_init(void);
// For the Oracle.
uint64_t probing_answer_request(uint64_t address, uint64_t unanswered);
