// What changed in a benchmark's library calls, in words.
#pragma once

#include "compare/judge.h"
#include "model/run.h"

// Appends to `sentences` (of owned char *) such as "clFinish: 1 call became 100" and
// "clCreateBuffer: flags gained CL_MEM_ALLOC_HOST_PTR", the largest rise first.
//
// Each function is judged by itself against the threshold of the head's `calls` metric, so that one
// function's fall cannot hide another's rise: regressed if any rose, else improved if any fell.
// Changed arguments alone are told but leave it unchanged, as does a side without that metric.
Verdict calls_compare(const Benchmark *base, const Benchmark *head, GPtrArray *sentences);
