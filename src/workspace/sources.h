// What the repository around the current directory knows of the source files that profiles name.
// It is gathered into the runs, so that comparing and reporting need no repository. A saved run may
// come from anyone, so only tracked files are read, by paths that stay inside the repository.
#pragma once

#include "model/record.h"

// Sets Run.edits of each run after the first, unless it has them for that base already. They stay
// NULL where git cannot tell, as for two commands.
void sources_find_edits(const Record *record);
// Fills Run.sources with the files whose text at the time of the run is known.
void sources_read(Run *run);
