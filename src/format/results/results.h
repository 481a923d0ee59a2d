// Results of other tools: Google Benchmark, hyperfine, `go test -bench` and pytest-benchmark.
#pragma once

#include "model/run.h"

// By content, cheaply: it does not promise that the file can be read. JSON is told by its keys, so
// ask after formats with firmer marks, tare's own saved runs among them, and before folded stacks.
bool results_recognise(const void *data, size_t size);

// Run.source names the tool, and warnings go to the run's diagnostics. Times are in "ns" per
// iteration, sizes in "bytes", and rates per second.
Run *results_read(const void *data, size_t size, GError **error);
