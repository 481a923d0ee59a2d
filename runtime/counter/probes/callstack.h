// The shadow of the guest's call stack, from which calls get their inclusive cost.
//
// Frames are matched by stack pointer, so that longjmp, exceptions and coroutines, which return
// out of turn, put it right again. A function that is already on the stack gets no second frame,
// since only its outermost call has a cost of its own to add; but where objects are skipped, every
// call needs one.
#pragma once

#include "probes/profile.h"

// The frames of a thread or coroutine that is not running.
typedef struct ParkedStack ParkedStack;

extern Frame *callstack_top;

// Translated code calls these, with their arguments in gate.h's words.
#define HOOK __attribute__((no_caller_saved_registers))
HOOK void callstack_on_call(void); // only when skipping
HOOK void callstack_on_wrong_guess(void);
HOOK void callstack_on_tail_call(void);
HOOK void callstack_on_return(void);
HOOK void callstack_on_stack_jump(void);

void callstack_init(void);

// For a call by the kernel: the start of a program, of a thread or of a signal handler, which will
// return from `sp`.
void callstack_enter(uint64_t function, uint64_t sp);

// Leaves no frames. Resuming takes ownership; NULL stands for an empty stack.
ParkedStack *callstack_park(void);
void callstack_resume(ParkedStack *stack);
void callstack_free(ParkedStack *stack);

// Adds the cost of the open calls so far to their edges.
void callstack_settle(void);

// To be called whenever more objects are skipped.
void callstack_start_skipping(void);
bool callstack_is_skipping(void);

// For a new Spot: an edge that is never written, and a frame that opens nothing.
Edge *callstack_no_edge(void);
Frame *callstack_no_frame(void);
