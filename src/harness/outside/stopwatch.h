// Attaches the stopwatch to a trial, and makes windows of what it saw. See stopwatch/table.h.
#pragma once

#include "harness/outside/driver.h"

// The path of the library, which a plugin loads by itself.
#define STOPWATCH_LIBRARY_VARIABLE "TARE_STOPWATCH_LIBRARY"

// Makes the table in `directory`, and has the command use it. The rest of the plan is the caller's.
StopwatchTable *stopwatch_new(Command *command, StopwatchRule rule, const char *directory,
                              GError **error);
void stopwatch_free(StopwatchTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StopwatchTable, stopwatch_free)

// The same for a batch, planned for its first order.
StopwatchPlan *stopwatch_attach(Batch *batch, StopwatchRule rule, GError **error);
// Keeps a plan that has addresses in it from acting on other programs.
void stopwatch_restrict(StopwatchPlan *plan, const char *path);

// The index of the wanted window that has `skipped` such before it, or -1.
ptrdiff_t stopwatch_find_wanted(const StopwatchTable *table, unsigned skipped);
// Gives the order the window of that index, or a failure if there is none. `iterations` is 0 if the
// stopwatch knows them.
void stopwatch_read(Batch *batch, Order *order, ptrdiff_t index, double iterations);
