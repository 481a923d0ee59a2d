// Signals. The engine takes every one that would run a handler or end the process, and passes it on
// where the guest is between two instructions.
//
// The host's mask is the guest's, so the kernel still chooses the thread and queues what is
// blocked. The exceptions are the signals of faults, which the engine needs for itself.
#pragma once

#include "linux/thread.h"

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

// From before exec until the new engine's first thread has its handlers and its stack for them.
void signals_block_for_exec(void);

// Without `inherited`, no signal is ignored, whatever this process was started with.
void signals_init(Thread *thread, bool inherited);
void signals_begin_thread(Thread *thread);

// For changing processes and threads undisturbed; SYSCALL_RESTART if a signal has already come.
long signals_block_all(Thread *thread);
void signals_apply_mask(const Thread *thread);

// Starts the handler of a waiting signal, or acts as its default does.
void signals_deliver(Thread *thread);

// The same for `thread->fault`, which was raised by the instruction at pc.
void signals_deliver_fault(Thread *thread);
void signals_raise_fault(Thread *thread, int number, int code, uint64_t address);

// The result of a restartable call whose wait a signal has ended.
long signals_interruption(const Thread *thread);

// Whether the waiting signal is the engine's own, and so must not make a system call fail.
bool signals_is_nudged(const Thread *thread);

// Replaces the mask until the system call returns. A null address does nothing.
long signals_mask_during_wait(Thread *thread, uint64_t address);

long signals_set_action(Thread *thread, Syscall *call);
long signals_set_mask(Thread *thread, Syscall *call);
long signals_set_stack(Thread *thread, Syscall *call);
long signals_return(Thread *thread, Syscall *call);

// signalfd and rt_sigtimedwait.
long signals_open_descriptor(Thread *thread, Syscall *call);
long signals_wait_for_any(Thread *thread, Syscall *call);

// tkill and tgkill.
long signals_send_to_thread(Thread *thread, Syscall *call);
