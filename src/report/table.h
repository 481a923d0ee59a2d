// Rows and columns, as aligned text or as Markdown. Cells hold plain text, which is escaped here.
#pragma once

#include "report/style.h"

#include <glib.h>

typedef enum { TONE_PLAIN, TONE_BAD, TONE_GOOD, TONE_UNSURE, TONE_FAINT, TONE_STRONG } Tone;

typedef struct Table Table;

// NULL-terminated headings; one that starts with '>' is aligned right.
Table *table_new(const char *const *headings);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Cells fill rows from left to right.
void table_add(Table *table, Tone tone, const char *text);
void table_add_take(Table *table, Tone tone, char *text);
size_t table_row_count(const Table *table);

// Markdown for STYLE_MARKDOWN and STYLE_GITHUB, otherwise text with `indent` before each line.
void table_append(const Table *table, const Style *style, const char *indent, GString *out);

// Users' text in running prose, escaped for the style in the same way.
void style_append(const Style *style, Tone tone, const char *text, GString *out);
