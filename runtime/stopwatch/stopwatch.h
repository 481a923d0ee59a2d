// What the rules share: the table, the true clock and the window. table.h explains the whole.
#pragma once

#include "table.h"

#include <time.h>

#define EXPORTED __attribute__((visibility("default")))

// Further from now than any limit that a harness sets on a benchmark.
enum { FAR_SECONDS = 1000000 };

typedef int ReadClock(clockid_t clock, struct timespec *time);

extern StopwatchTable *table;
extern uint64_t program_bias; // a runtime address, less its ELF address
extern ReadClock *true_clock;

// Whether this is the one process that the rule follows, which is the first to ask.
bool stopwatch_claim(void);

// Windows are about to come: see RECORD_REQUEST_BEGIN. Some warm-up should follow.
EXPORTED void tare_window_expect(void);
// One window at a time. It opens paused; opening another abandons it.
EXPORTED void tare_window_open(void);
EXPORTED void tare_window_resume(void);
EXPORTED void tare_window_pause(void);
// Returns its index, or -1 if the table is full.
EXPORTED int tare_window_close(uint64_t iterations, bool is_wanted);

// Each rule stands in for clock_gettime().
ReadClock google_benchmark_read_clock, catch2_read_clock, criterion_read_clock, libtest_read_clock,
    jmh_read_clock;
void catch2_attach(void);
