// What the engine does each time translated code comes back to it.
#pragma once

#include "core/cache.h"

// gate.S calls these with the thread's saved registers, and goes on where they say.
const void *dispatch_begin(Registers *registers);
const void *dispatch_exit(Registers *registers);
// gate_ask calls this for an EXIT_PROBE, and goes on where it says.
const void *dispatch_quickly(void);

// The exits of indirect branches whose target has no entry.
extern const Exit DISPATCH_MISSED_JUMP, DISPATCH_MISSED_CALL, DISPATCH_MISSED_RETURN;

// For a signal handler: makes the guest's `registers` lead into the engine, which then delivers
// the thread's fault if it `faulted`, and its waiting signal.
void dispatch_divert(Registers *registers, bool faulted);
