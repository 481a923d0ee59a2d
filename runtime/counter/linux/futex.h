// Futexes. Those private to the process are waited for in the scheduler.
#pragma once

#include "linux/thread.h"

long futex_syscall(Thread *thread, Syscall *call);
void futex_wake_one(Thread *thread, uint64_t address);

// Marks the robust mutexes that an exiting thread holds, as the kernel would.
void futex_release_robust(Thread *thread);
