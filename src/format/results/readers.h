// The reader of each tool's results, and what they share.
#pragma once

#include "base/json.h"
#include "model/run.h"

// What a tool's figure means in tare's terms.
typedef struct {
    const char *name, *unit;
    Mode mode;
    Sampling sampling;
    bool higher_is_better;
    bool informative, secondary;
    double least;
} Quantity;

extern const Quantity QUANTITY_WALL_TIME, QUANTITY_CPU_TIME;
extern const Quantity QUANTITY_BYTES_PER_SECOND, QUANTITY_ALLOCATIONS;

// Adds one round and returns its metric. A value that is not finite, or a metric past the most
// that a benchmark may have, is left out with a warning and gives NULL.
Metric *results_add(Run *run, const char *benchmark, const Quantity *quantity, double value);
// The same for each element of a JSON array, times `scale`.
void results_add_each(Run *run, const char *benchmark, const Quantity *quantity,
                      const json_t *values, double scale);
// An estimate between bounds. With bounds that are NaN or do not enclose it, it is one round.
void results_add_summary(Run *run, const char *benchmark, const Quantity *quantity, double low,
                         double value, double high);
// `value` may be NULL.
void results_set_environment(Run *run, const char *name, const char *value);

// The codes of the warnings that results_pair() acts on.
#define CODE_DROPPED "result-dropped"
#define CODE_EXIT_STATUS "result-failed"
#define CODE_ABORTED "results-incomplete"
// Says that a run of the benchmark "failed" or "was skipped". `reason` may be NULL.
void results_drop(Run *run, const char *benchmark, const char *fate, const char *reason);
// Says that the tool stopped early, so that benchmarks may be missing without having been removed.
void results_note_abort(Run *run, const char *cause);
// Replaces the benchmark's figures, if it has any, by a failure.
void results_fail(Run *run, const char *benchmark, const char *cause);

// `scope`, shortened if it is absurdly long, then `name`. An empty scope adds nothing.
char *results_qualify(const char *scope, const char *separator, const char *name);

// Tells namesakes apart: "name" the first time, then "name #2" and so on.
typedef GHashTable UniqueNames;
UniqueNames *unique_names_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UniqueNames, g_hash_table_unref)
// The result lasts as long as `names`.
const char *unique_names_add(UniqueNames *names, const char *name);

// Nanoseconds in "ps", "ns", "us", "µs", "ms", "s", "sec", "min" or "hr"; 0 for anything else.
double results_time_scale(const char *unit);

// Whether `text` starts as a JSON object does.
bool results_is_object(const char *text);
// Whether `"key":` occurs in it.
bool results_has_key(const char *text, const char *key);
// Takes the bare nan, inf, NaN and Infinity, and the integers beyond 64 bits, that tools write.
json_t *results_parse_json(const char *text, GError **error);
// The same for an object, as an array of keys and values in turn, so that no repeated key is lost.
json_t *results_parse_members(const char *text, GError **error);

// The readers of text overwrite it.
bool bmf_recognise(const char *text);
bool bmf_read(char *text, Run *run, GError **error);
bool vitest_recognise(const char *text);
bool vitest_read(const json_t *document, Run *run, GError **error);
bool pytest_benchmark_recognise(const char *text);
bool pytest_benchmark_read(const json_t *document, Run *run, GError **error);
bool google_benchmark_recognise(const char *text);
bool google_benchmark_read(const json_t *document, Run *run, GError **error);
bool hyperfine_recognise(const char *text);
bool hyperfine_read(const json_t *document, Run *run, GError **error);
bool jmh_recognise(const char *text);
bool jmh_read(const json_t *document, Run *run, GError **error);
bool catch2_recognise(const char *text);
bool catch2_read(char *text, Run *run, GError **error);

// One `cargo bench` may run both harnesses, so they share a reader.
bool criterion_recognise(const char *text);
bool libtest_recognise(const char *text);
bool cargo_bench_read(char *text, Run *run, GError **error);
// Whether it is a message of cargo-criterion or a file of Criterion's; if so, adds its result.
bool criterion_read_object(const json_t *object, UniqueNames *names, Run *run);

#define SOURCE_GO "go test"
// Starts the conditions of a Go benchmark's metrics.
#define GO_PACKAGE "package "
bool go_bench_recognise(const char *text);
bool go_bench_read(char *text, Run *run, GError **error);
bool go_events_recognise(const char *text);
// The text that the events of `go test -json` carry, one package after another.
char *go_events_output(char *text);
