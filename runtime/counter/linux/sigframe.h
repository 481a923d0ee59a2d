// The frame that the kernel would put on the guest's stack for a signal handler.
#pragma once

#include "linux/thread.h"

// Saves the thread's state and `mask` and enters the handler. Fails if the stack cannot take it.
bool sigframe_push(Thread *thread, const Signal *signal, const SignalAction *action, uint64_t mask);

// Restores the state from the frame that a handler has returned from, as the handler left it.
bool sigframe_pop(Thread *thread, uint64_t *mask);

// sigaltstack.
long sigframe_set_stack(Thread *thread, uint64_t address, uint64_t old_address);
