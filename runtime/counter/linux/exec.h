// execve and execveat, which start the engine again with the new program as its guest.
#pragma once

#include "linux/thread.h"

long exec_syscall(Thread *thread, Syscall *call);
