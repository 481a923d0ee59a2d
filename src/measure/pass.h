// The loop. A pass measures some of an entry's benchmarks with one instrument: while a schedule of
// any of them wants a round, it runs that round and gives each what was seen of it.
#pragma once

#include "measure/round.h"

enum { MOST_SCHEDULES = 2 };

typedef struct Pass Pass;
struct Pass {
    Entry *entry;
    Target target;
    // Makes one benchmark's schedules, of which the first has the first say.
    void (*schedule)(const Pass *pass, const ScheduleOptions *options, Schedule **schedules);
    int64_t budget_ms; // for a schedule that has no other
    GStrv names;       // once it is narrowed

    // Set by the pass.
    bool has_values;      // a benchmark observed some of its own
    bool failed_together; // a trial of several listed benchmarks failed, and nothing was kept
};

bool pass_run(Pass *pass, GError **error);
// Limits it to those of its benchmarks that need it in that mode, and returns whether any does. It
// must then be cleared.
bool pass_narrow(Pass *pass, Mode mode, bool (*needs_it)(const Entry *, Mode, const char *));
void pass_clear(Pass *pass);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)
