// Wording that all formats share. Results are plain text, not yet escaped.
#pragma once

#include "compare/comparison.h"
#include "report/table.h"

Tone verdict_tone(Verdict verdict);

// "main (1a2b3c4)", "work tree (1a2b3c4 with changes)".
char *phrase_run(const Run *run);
// "1 regressed, 4 unchanged".
char *phrase_tally(const Comparison *comparison);
// The same over several of Comparison, which have one baseline.
char *phrase_tally_of_sides(const GPtrArray *comparisons);
// Whether those bounds of a ratio say nothing, as those from two or three rounds do.
bool phrase_is_very_wide(double low, double high);
// "exact", or "+1.2% to +3.0%, duet".
char *phrase_interval(const Judgement *judgement);
// A long C++ or Rust name without its template arguments, or even its parameters.
char *phrase_function_name(const char *name);
// "+37,037".
char *phrase_delta(int64_t delta, const Column *column);
// "instructions +3.00% (1,234 to 1,271)".
char *phrase_metric_change(const MetricChange *metric);
// Which side failed and how: one line, then the last output. NULL if neither did.
char *phrase_failure(const BenchmarkChange *change);

// "a, b, c and 4 more", from an array of strings.
char *phrase_names(const GPtrArray *names);
// The label of its row: "CPU time" or, where there is a service, "client CPU time".
char *phrase_metric(const Benchmark *benchmark, const Metric *metric);
// Appends copies of its notes, after one for each cause of a count that is not exact.
void phrase_add_notes(const Benchmark *benchmark, GPtrArray *notes);
// Whether the note only says how the sides were paired for timing.
bool phrase_is_method(const char *note);
// Whether it is all that a command line asked for, so that its name adds nothing to its side's.
bool phrase_is_command(const Run *run, const Benchmark *benchmark);
// A program's output without the escape sequences that colour it.
char *phrase_without_colour(const char *output);
