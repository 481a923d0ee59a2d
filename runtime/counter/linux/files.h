// Reading and writing: without stalling the other threads, and noting when the outside world's
// timing could show in the result.
#pragma once

#include "linux/thread.h"

long files_open(Thread *thread, const Syscall *call);
long files_read(Thread *thread, const Syscall *call);
long files_write(Thread *thread, const Syscall *call);
long files_connect(Thread *thread, const Syscall *call);

// Whether it never blocks, and gives the same whenever it is read.
bool files_is_steady(int descriptor);

// For a pipe, socket pair or eventfd that only this process has.
void files_note_internal(int descriptor);
void files_note_polled(int descriptor);

void files_forget(int descriptor);
// But for those known to lead outside, which is the safe thing to assume.
void files_forget_all(void);
