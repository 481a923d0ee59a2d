// Runs one thread at a time, in an order that depends only on what the threads do.
//
// A thread's turn ends after a fixed number of instructions or when it waits. Futexes, sleeps and
// polls are waited for here and not in the kernel, so who wakes when is the same in every run. The
// thread whose turn it is owns all of the engine's state.
#pragma once

#include "linux/thread.h"

static inline bool scheduler_has_others(const Thread *thread)
{
    return thread->next != thread;
}

void scheduler_add(Thread *parent, Thread *child);
void scheduler_remove(Thread *thread);

// Starts the thread's turn, once it has been handed it if it `waits`.
void scheduler_begin(Thread *thread, bool waits);
void scheduler_leave(Thread *thread);
void scheduler_after_fork(Thread *thread);

void scheduler_yield(Thread *thread);
// The same, for a thread whose turn is over.
void scheduler_preempt(Thread *thread);

// Gives way until a descriptor is ready, the futex is woken, the deadline passes or a signal comes.
WakeReason scheduler_wait(Thread *thread, Wait wait);
void scheduler_wake(Thread *waiter);

// For a call whose wait only the kernel can do. Other threads run meanwhile.
long scheduler_forward_blocking(Thread *thread, const Syscall *call);
bool scheduler_has_any_in_kernel(const Thread *running);

uint64_t scheduler_executed_by(const Thread *thread);
