// The guest's system calls: which the engine does itself, and which it leaves to the kernel.
#pragma once

#include "linux/thread.h"

// Carries out the call in the thread's registers, whose pc is past the instruction.
void syscall_handle(Thread *thread);
