// The recorder's state in each thread. Its entry points are in shim.h.
#pragma once

#include "shim.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// Between these, the thread's calls to libc are the recorder's own and go unrecorded. They nest.
void recorder_begin_work(void);
void recorder_end_work(void);

// Has this thread's buffers released when the thread ends.
void recorder_release_with_thread(void);

// tare_enter() for a call that is filled in already.
void *recorder_enter(TareCall *call, void *caller);
