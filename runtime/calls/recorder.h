// The recorder's state in each thread. Its entry points are in shim.h.
#pragma once

#include <stdbool.h>

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// While a thread is busy its calls are forwarded unrecorded: they are the recorder's own, when libc
// is what is traced. Returns the previous state.
bool recorder_set_busy(bool is_busy);

// Has this thread's buffer released when the thread ends.
void recorder_release_with_thread(void);
