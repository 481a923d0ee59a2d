// Runs as JSON with nothing lost: the form in which the store and saved files hold them.
// docs/history.md describes it. Whatever one version writes, all later ones must read.
#pragma once

#include "base/json.h"
#include "model/run.h"

// Format 2 only adds members and names to format 1, so one reader serves both.
enum { STORE_FORMAT = 2 };

// Without its benchmarks.
json_t *codec_write_run(const Run *run);
Run *codec_read_run(const json_t *object, GError **error);

// Without its profiles.
json_t *codec_write_benchmark(const Benchmark *benchmark);
// Adds it to `run`.
Benchmark *codec_read_benchmark(Run *run, const json_t *object, GError **error);
