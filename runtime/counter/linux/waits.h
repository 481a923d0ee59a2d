// The system calls that sleep or poll, done in the scheduler and on the guest's clock.
#pragma once

#include "linux/thread.h"

long waits_sleep(Thread *thread, const Syscall *call);
long waits_poll(Thread *thread, const Syscall *call);
long waits_select(Thread *thread, const Syscall *call);
long waits_epoll(Thread *thread, const Syscall *call);
long waits_for_signal(Thread *thread, uint64_t mask_address);
