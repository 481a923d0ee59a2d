// Leaving a system call to the kernel.
#pragma once

#include "core/watch.h"
#include "linux/thread.h"

// Makes the call, keeping the turn. Gives SYSCALL_RESTART if a signal is to be delivered first.
static inline long forward(Thread *thread, const Syscall *call)
{
    long result = gate_syscall(&thread->interrupts, call);
    // The kernel cannot write to pages that are protected for the sake of their code.
    if (result == -EFAULT && watch_allow_write(0, LAYOUT_END))
        result = gate_syscall(&thread->interrupts, call);
    return result;
}
