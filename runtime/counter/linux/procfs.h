// The files in /proc that would show the engine in place of the guest, or the machine's load.
#pragma once

#include "linux/thread.h"

bool procfs_is_own_executable(const Thread *thread, const char *path);

// Says whether it has dealt with opening `path`.
bool procfs_open(const Thread *thread, const char *path, int flags, long *result);

long procfs_read_link(Thread *thread, const Syscall *call);
long procfs_stat(Thread *thread, Syscall *call);
