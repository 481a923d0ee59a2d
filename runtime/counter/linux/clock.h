// The guest's time: a nanosecond for each instruction, plus the time it has waited.
#pragma once

#include <time.h>

#include "base/options.h"
#include "linux/thread.h"

#define CLOCK_NEVER UINT64_MAX
#define CLOCK_START_NS (100000 * SECOND_NS)
enum { CLOCK_TICKS_PER_SECOND = 100 };

void clock_begin_process(void);

// On the monotonic clock, as are all deadlines.
uint64_t clock_now(void);
void clock_advance_to(uint64_t deadline);
uint64_t clock_deadline_after(uint64_t duration_ns);
uint64_t clock_time_left(uint64_t deadline);

// The same as clock_now(), for the guest's instruction at `address` to see.
uint64_t clock_read_counter(uint64_t address);

uint64_t clock_real_time(clockid_t clock);
// Real time at the rate of the --clock-world, and the way back.
uint64_t clock_real_now(void);
struct timespec clock_real_duration(uint64_t ns);

// A wait for the outside world passes in whole tenths of a second, so a short one leaves no trace.
// But it lasts until the end of any sleep that another process of the run has finished meanwhile.
void clock_note_outside_wait(uint64_t real_start);
void clock_end_sleep(uint64_t deadline);

// Timers run in real time. This makes sure that one which has expired does not look early.
void clock_catch_up_with_timers(void);

// Two more ways for a program to learn that time has passed: a signal from outside, and the end of
// a wait through which other threads have worked, since tally_executed() was `since`.
void clock_note_signal(void);
void clock_note_timeout(uint64_t since);

// `address` holds a timespec. These return 0 or a negated errno; a null address means never.
long clock_read_timespec(uint64_t address, uint64_t *ns);
long clock_read_timeout(uint64_t address, uint64_t *deadline);
long clock_read_deadline(uint64_t address, clockid_t clock, uint64_t *deadline);
struct timespec clock_timespec(uint64_t ns);

// For the guest to see. The clock of CPU time for a thread is that of `thread`.
uint64_t clock_read(const Thread *thread, clockid_t clock);

// The guest is about to set a timer.
void clock_note_timer(void);
