// Telling a run's outputs from its caches.
//
// A file that a run leaves can change the next run only if that looks for it before writing it; and
// up to its first such look, the next run does what this one did. So the processes of a run note
// the names that they look for, and a call that replaces a file of any other name says so to tare,
// which then needs no warm-up. Names are kept without their directories, in a Bloom filter: every
// doubt comes out as a look.
#pragma once

#include "arch/arch.h"

// Once the program has been loaded.
void looks_begin(void);

// Before any system call, to which it may add a remark of file_remarks.h.
void looks_note(Syscall *call);
