// Which passes an entry gets: each of its modes in turn, and after each the profiles of what
// changed.
#pragma once

#include "measure/entry.h"

bool modes_measure(Entry *entry, GError **error);
// Appends the names of the selected benchmarks of its only side. It must have some.
bool modes_name_benchmarks(Entry *entry, GPtrArray *names, GError **error);
