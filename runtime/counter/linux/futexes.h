// Futexes. Those private to the process are waited for in the scheduler.
#pragma once

#include "linux/thread.h"

long futexes_syscall(Thread *thread, Syscall *call);
void futexes_wake_one(Thread *thread, uint64_t address);

// Marks the robust mutexes that an exiting thread holds, as the kernel would.
void futexes_release_robust(Thread *thread);
