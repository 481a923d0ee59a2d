// The system calls by which the guest learns or sets a file's time. See calendar.h.
#pragma once

#include "linux/thread.h"

// stat and its kin.
long file_times_stat(Thread *thread, Syscall *call);

// A call that gives a file the present time if it succeeds.
long file_times_touch(Thread *thread, Syscall *call);

void file_times_note_open(int descriptor, int flags);
