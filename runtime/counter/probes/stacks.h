// The probe of --profile: how often each block ran under each call stack.
//
// The probe's register points to the counters of the running context (tree.h), so a block counts
// itself with one instruction. A call finds its link in a word among those counters, where the last
// call from that site left it, and a return finds it in the shadow of the stack (returns.h). Either
// checks the link against what it knows, and asks the engine if it does not fit.
//
// Whenever a block runs, the running context is in that block's sheet (places.h). Every way from
// one sheet to another sees to that, so no counter is ever out of bounds, whatever a program does.
#pragma once

#include "core/probe.h"
#include "probes/places.h"

// `clock` dates generated code.
const Probe *stacks_probe(uint64_t (*clock)(void));

// For the model of cycles. The first counts under the running stack; the second gives the offset,
// from the probe's register, of a word that the block's own code may add to.
void stacks_add_event(Place *place, RecordEvent event, unsigned system_call, int64_t amount);
int32_t stacks_place_event(const Block *block, uint64_t address, RecordEvent event);
