// The guest's wall clock, which has to repeat from run to run and yet agree with file times.
//
// File times are never changed or disguised: programs store them, and compare them in later runs.
// So it is the clock that gives way. It starts at --date, when every file had the age that it now
// seems to have, and goes at the pace of the monotonic clock. That repeats, and is all that a
// program can tell until the run writes a file or sees one that is newer than --date. After each
// such event, the next reading in each process is the real time, or else the latest reading if
// that is later: the clock never goes back.
#pragma once

#include "base/options.h"

void calendar_start(const CalendarState *state);
CalendarState calendar_bequeath(void);

// What to add to the monotonic clock.
uint64_t calendar_offset(void);
// For the guest to see.
uint64_t calendar_read(void);

void calendar_note_write(void);

// Whether a file of that time was written during the run, or at any rate since --date.
bool calendar_is_new(uint64_t time_ns);

// The guest has been told such a time. With `may_wait`, a clock that has run ahead waits for real
// time, so that the file does not pass for an old one.
void calendar_note_new_file(bool may_wait);
