// The system calls that change what a process may do, or where it runs.
#pragma once

#include "linux/thread.h"

long settings_control_process(Thread *thread, Syscall *call);
long settings_set_limit(Thread *thread, Syscall *call);

// setuid and its kin.
long settings_set_user(Thread *thread, Syscall *call);
// chroot, pivot_root and setns.
long settings_change_root(Thread *thread, Syscall *call);

// The lowest that the thread may run on, so that the answer repeats.
uint32_t settings_processor(void);
long settings_get_processor(Thread *thread, Syscall *call);
