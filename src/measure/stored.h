// Whether the history has a commit's figures already, so that it need not be measured again.
#pragma once

#include "measure/measure.h"

// The environment's name for Plan.definition.
#define FACT_DEFINITION "benchmarks"
// Of the entries, the variants, the engine and the files under `home` that are laid over commits.
char *stored_definition(const Plan *plan, const char *home);

// Of `runs`, those that this version of tare made of the commit itself, by the plan's definition
// and on a machine like this one. NULL unless they hold every selected entry, in each of its modes
// and variants. The runs are borrowed.
GPtrArray *stored_find(const Plan *plan, const GPtrArray *runs, const char *commit);
