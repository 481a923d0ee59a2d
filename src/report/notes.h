// Remarks about benchmarks, each said once however many benchmarks it concerns.
#pragma once

#include "model/run.h"
#include "report/table.h"

typedef struct Notes Notes;

Notes *notes_new(void);
void notes_free(Notes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, notes_free)

// `benchmark` is borrowed.
void notes_add(Notes *notes, const char *benchmark, const char *text);
// Those of these Sections. How the sides were paired comes last, and only where something changed.
Notes *notes_of_sections(const GPtrArray *sections);

// As text or Markdown, after a blank line. Nothing if there are none.
void notes_append(const Notes *notes, const Style *style, GString *out);
// The same for texts that are one line of cause followed by a program's output.
void notes_append_failures(const Notes *notes, const Style *style, GString *out);
// For Markdown, which unlike text holds its own.
void notes_append_diagnostics(const Diagnostics *diagnostics, const Style *style, GString *out);

// One sentence: a line after `indent` in text, a list item in Markdown.
void notes_append_line(const Style *style, Tone tone, const char *indent, const char *text,
                       GString *out);
void notes_append_lines(const Style *style, const char *indent, const GPtrArray *texts,
                        GString *out);
