// Sends a result where --format and -o say.
#pragma once

#include "cli/subcommand.h"
#include "model/run.h"
#include "report/style.h"

// Reads --format and decides on colour and width. Call it before any long work.
bool output_style(const Arguments *arguments, Style *style, GError **error);
// To -o or standard output. With the github format, `summary` (Markdown, or NULL) is appended to
// the step summary. `diagnostics` go to standard error when the format is text, which omits them.
bool output_write(const Arguments *arguments, const Style *style, const GString *report,
                  const GString *summary, const Diagnostics *diagnostics, GError **error);

// Reports a run in any format, with its distributions if `detailed`; returns the exit status.
int output_run(const Arguments *arguments, const Run *run, bool detailed, GError **error);
