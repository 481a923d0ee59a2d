// Finds and ends what a process leaves running, even daemons that left its group. While a strict
// process runs, tare is a subreaper, so that such orphans become its children. Only process.c uses
// this.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Call the first before starting a child, and the second after with its id, or 0 if that failed.
// The child is then never taken for an orphan.
void orphans_expect(bool strict);
void orphans_watch(pid_t pid, bool strict);

// Call once `pid` has been reaped. If it was strict, ends whatever it left, after a moment's grace
// if it `succeeded`, and returns whether there was anything. Otherwise ends its group only if it
// failed.
bool orphans_end(pid_t pid, bool succeeded);
