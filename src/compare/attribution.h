// Which of a benchmark's profiles explain its verdict, and what they say.
//
// A change is best explained in the metric that showed it. A clock has only samples for that, so
// the cycle model's exact profile takes their place where it accounts for the change (account.h).
// Whichever lists the functions, the model's profile gives the causes.
#pragma once

#include "compare/change.h"

// Once the verdict is decided, sets the profiles and the column. `column` is the user's choice, or
// NULL. False if no two can be compared.
bool attribution_choose(BenchmarkChange *change, const char *column);
// Then sets the functions, the causes and the system calls. The query's columns are ignored.
void attribution_explain(BenchmarkChange *change, FunctionQuery query);
// The modes whose profiles are worth taking, once the metrics are judged.
ModeSet attribution_modes(const BenchmarkChange *change, bool of_service);
