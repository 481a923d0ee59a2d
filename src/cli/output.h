// Sends a result where --format and -o say.
#pragma once

#include "base/json.h"
#include "cli/subcommand.h"
#include "compare/comparison.h"
#include "model/record.h"
#include "report/style.h"

// The flags of every command that reports a comparison or a run, for its list of Flag.
// clang-format off
#define OUTPUT_FLAG_RANK {"rank", NULL, "also rank the benchmarks of each suite against each other"}
#define OUTPUT_FLAG_LIMIT {"limit", "N", "functions shown for each benchmark; 0 for all"}
#define OUTPUT_FLAG_ALL {"all", NULL, "fold nothing away, however many benchmarks there are"}
// clang-format on

// Reads --format and decides on colour and width. Call it before any long work.
bool output_style(const Arguments *arguments, Style *style, GError **error);
// To -o or standard output. With the github format, `summary` (Markdown, or NULL) is appended to
// the step summary. `diagnostics` go to standard error when the format is text, which omits them.
bool output_write(const Arguments *arguments, const Style *style, const GString *report,
                  const GString *summary, const Diagnostics *diagnostics, GError **error);

// Reports a run in any format, with its distributions if `detailed`; returns the exit status.
int output_run(const Arguments *arguments, const Run *run, bool detailed, GError **error);
int output_comparison(const Arguments *arguments, const Comparison *comparison, GError **error);
// Whichever of the two it is.
int output_record(const Arguments *arguments, const Record *record, GError **error);

// For commands with one small result: a style that is text or JSON, and then `text` or a document
// with `value` under `key`. The second returns the exit status.
bool output_plain_style(const Arguments *arguments, Style *style, GError **error);
int output_plain(const Arguments *arguments, const Style *style, const GString *text,
                 const char *key, json_t *value, const Diagnostics *diagnostics, GError **error);

GString *output_json_take(json_t *document);
// Finds a path that cannot be written before the work that would be lost. It may be NULL.
bool output_check_writable(const char *path, GError **error);
