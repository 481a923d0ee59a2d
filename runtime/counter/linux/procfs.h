// The files in /proc that would show the engine in place of the guest, or the machine's load.
//
// A path that ends in one of their names is followed as far as its directory, so it makes no
// difference how the guest has spelt it.
#pragma once

#include "linux/thread.h"

// Each `path` starts from `directory`, which is a descriptor or AT_FDCWD.
bool procfs_is_own_executable(const Thread *thread, int directory, const char *path);

// Says whether it has dealt with opening `path`.
bool procfs_open(const Thread *thread, int directory, const char *path, int flags, long *result);

long procfs_read_link(Thread *thread, Syscall *call);

// How many descriptors the kernel has room for in this process, or 0.
uint64_t procfs_descriptor_room(void);
