// Pipes between processes.
//
// How much a pipe holds when it is read depends on timing, and so would the count of a pipeline. A
// reader is therefore given a full buffer. But what the pipe holds may be a question, whose writer
// sends no more until it has the answer. So the reader gets what there is, now and from then on,
// as soon as any process of the run waits for another with a time limit, or all of them have been
// waiting for a moment, or the buffer has taken half a second to fill.
#pragma once

#include "linux/thread.h"

// read() by the only thread of a process.
long pipes_read(Thread *thread, const Syscall *call);

// write() by one of several threads. It keeps the turn, and so the order of the threads, unless
// the reader falls behind: that may be waiting for one of the others.
long pipes_write(Thread *thread, const Syscall *call);

void pipes_note_time_limit(void);
