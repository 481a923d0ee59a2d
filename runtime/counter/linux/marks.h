// Marks, by which tare divides the count of a running server from outside.
//
// `tare-counter --mark` adds one to a shared number, and then nudges each process with a signal
// until the process's header shows that number. The nudge takes the way of any signal, so it is
// dealt with between two instructions, by a thread that has the turn. But the guest never sees it:
// a system call that it cuts short is made again.
#pragma once

#include <signal.h>

#include "base/host.h"

// The engine never blocks this one.
enum { MARKS_SIGNAL = SIGTRAP, MARKS_VALUE = 0x74617265 };

static inline bool marks_is_nudge(const siginfo_t *info)
{
    return info->si_signo == MARKS_SIGNAL && info->si_code == SI_QUEUE &&
           info->si_value.sival_int == MARKS_VALUE;
}

// Only once the record exists: then a mark is either seen here, or finds the record.
void marks_begin_record(void);

// Ends the part if a mark has been set since it began.
void marks_catch_up(void);

// The whole of `tare-counter --mark`; returns its exit status.
int marks_set(void);
