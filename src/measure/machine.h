// The record of the machine that a run was measured on.
#pragma once

#include "model/run.h"

// Notes CPU, libc and the like in the run's environment.
void machine_describe(Run *run);
