// Opening, reading, writing and locking: without stalling the other threads, and noting when the
// outside world's timing could show in the result.
#pragma once

#include "linux/thread.h"

long files_open(Thread *thread, Syscall *call);
long files_read(Thread *thread, Syscall *call);
long files_write(Thread *thread, Syscall *call);
long files_connect(Thread *thread, Syscall *call);
long files_splice(Thread *thread, Syscall *call);
long files_lock(Thread *thread, Syscall *call);
long files_control(Thread *thread, Syscall *call);

// Any other call that may wait for another process.
long files_await_outside(Thread *thread, Syscall *call);
// mq_timedsend and mq_timedreceive.
long files_await_queue(Thread *thread, Syscall *call);
