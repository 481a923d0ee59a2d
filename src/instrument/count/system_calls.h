// The names of Linux's system calls on x86-64, which is where the engine runs.
#pragma once

// "fsync" for 74; for a call that is newer than tare, its number.
char *system_call_name(unsigned number);
