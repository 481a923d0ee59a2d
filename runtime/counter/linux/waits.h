// The system calls that sleep or poll, done in the scheduler and on the guest's clock.
#pragma once

#include <time.h>

#include "linux/thread.h"

long waits_sleep(Thread *thread, Syscall *call);
long waits_poll(Thread *thread, Syscall *call);
long waits_select(Thread *thread, Syscall *call);
long waits_epoll(Thread *thread, Syscall *call);
long waits_for_signal(Thread *thread, Syscall *call);
long waits_for_child(Thread *thread, Syscall *call);
long waits_yield(Thread *thread, Syscall *call);

// For a call that only the kernel can wait in, whose argument `index` points to a deadline.
long waits_forward_with_deadline(Thread *thread, Syscall *call, int index, clockid_t clock);
