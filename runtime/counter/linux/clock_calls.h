// The system calls that tell the time or set a timer.
#pragma once

#include "linux/thread.h"

long clock_calls_get_time(Thread *thread, Syscall *call);
long clock_calls_get_time_of_day(Thread *thread, Syscall *call);
long clock_calls_get_seconds(Thread *thread, Syscall *call);
long clock_calls_get_ticks(Thread *thread, Syscall *call);
long clock_calls_get_usage(Thread *thread, Syscall *call);
long clock_calls_get_system_information(Thread *thread, Syscall *call);
long clock_calls_set_alarm(Thread *thread, Syscall *call);
long clock_calls_set_interval_timer(Thread *thread, Syscall *call);
long clock_calls_set_timer(Thread *thread, Syscall *call);
