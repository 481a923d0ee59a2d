// Wording that all formats share. Results are plain text, not yet escaped.
#pragma once

#include "compare/comparison.h"
#include "report/table.h"

Tone verdict_tone(Verdict verdict);

// "main (1a2b3c4)", "work tree (1a2b3c4 with changes)".
char *phrase_run(const Run *run);
// "1 regressed, 4 unchanged".
char *phrase_tally(const Comparison *comparison);
// "exact", or "+1.2% to +3.0%, duet".
char *phrase_interval(const Judgement *judgement);
// A long C++ or Rust name without its template arguments, or even its parameters.
char *phrase_function_name(const char *name);
// "src/map.c:41", or the binary's name, or "".
char *phrase_place(const FunctionChange *function);
// "+37,037".
char *phrase_delta(int64_t delta, const Column *column);
// "main > parse > lookup", without the start-up code and shortened in the middle.
char *phrase_path(const FunctionChange *function);
// "instructions +3.00% (1,234 to 1,271)".
char *phrase_metric_change(const MetricChange *metric);
// Which side failed and how: one line, then the last output. NULL if neither did.
char *phrase_failure(const BenchmarkChange *change);

// "a, b, c and 4 more", from an array of strings.
char *phrase_names(const GPtrArray *names);
// Why base and head do not give the change beside them, if somewhere they plainly do not; or NULL.
const char *phrase_paired_changes(const Comparison *comparison);
// One sentence on the benchmarks whose count is unchanged but whose time is in doubt, or NULL.
char *phrase_time_doubts(const Comparison *comparison);
// Whether it has more to say than its rows and that sentence do.
bool change_needs_explaining(const BenchmarkChange *change);

// As change_culprit(), among the functions whose source is in the repository.
const FunctionChange *change_own_culprit(const BenchmarkChange *change);

// The first of the functions that are worth a reader's time: this many.
size_t phrase_function_count(const Comparison *comparison, const BenchmarkChange *change);
