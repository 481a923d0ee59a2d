// The start of a child process and the end of this one.
#pragma once

#include "base/options.h"
#include "linux/thread.h"

// fork, vfork and clone.
long process_clone(Thread *thread, Syscall *call);

void process_note_child(void);

// In a new process or program, once it has its record.
void process_begin(const Inheritance *start);

// What a child, or the next program, starts from.
Inheritance process_bequeath(const Thread *thread);

_Noreturn long process_exit(Thread *thread, Syscall *call);
_Noreturn void process_die(const Thread *thread, int signal_number);
