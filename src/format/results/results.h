// Results that other benchmarking tools wrote, as a Run.
//
// Each format has a recogniser and a reader, which results.c lists. A reader gives what the tool
// measured under tare's names: times in "ns" per iteration, sizes in "bytes", rates per second.
// Where the tool wrote every sample they are the rounds; where it wrote an estimate with bounds,
// the metric is a SAMPLING_SUMMARY. Run.source names the tool.
//
// A benchmark that failed or was skipped never gives a number. It is left out with a warning that
// is stored with the run, because alone it proves nothing: many suites skip the same benchmarks on
// every run. results_pair() makes it a failure where the other side did measure it.
#pragma once

#include "model/run.h"

// In the order in which they are tried.
typedef enum {
    RESULTS_BMF,
    RESULTS_VITEST,
    RESULTS_PYTEST_BENCHMARK,
    RESULTS_GOOGLE_BENCHMARK,
    RESULTS_HYPERFINE,
    RESULTS_JMH,
    RESULTS_CATCH2,
    RESULTS_CRITERION,
    RESULTS_LIBTEST,
    RESULTS_GO,
} ResultFormat;

// By content, cheaply: it does not promise that the file can be read. JSON is told by its keys, so
// ask after formats with firmer marks, tare's own saved runs among them, and before folded stacks.
bool results_recognise(const void *data, size_t size);
// A file in which no benchmark has a figure is an error.
Run *results_read(const void *data, size_t size, GError **error);
// For the output of a harness that tare ran itself. The run may be empty, and a benchmark that
// failed or was skipped, even once, is in it with STATUS_FAILED and no metrics.
Run *results_read_as(ResultFormat format, const void *data, size_t size, GError **error);

// Whether Criterion keeps results in or below that directory.
bool results_is_directory(const char *path);
// Those results, as RESULTS_CRITERION reads them.
GBytes *results_load_directory(const char *path, GError **error);

// Prepares two runs of another tool to be compared: pairs the names that stand for one benchmark,
// and fails what broke on one side only. It leaves tare's own runs as they are.
void results_pair(Run *base, Run *head);
