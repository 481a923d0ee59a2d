// Tells a Rust harness's reads of the clock from the benchmark's own, by who makes them.
#pragma once

#include "stopwatch.h"

// Cheap. Whether the read may be the harness's: it is of its clock, on its thread, and, if
// `depth_is_known`, no deeper in the stack than those that timer_site() has seen.
bool timer_may_be_reading(clockid_t clock, bool depth_is_known);
// The address from which the harness reads the clock, or 0 if this read is not its.
uint64_t timer_site(void);
