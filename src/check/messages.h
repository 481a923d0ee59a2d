// Messages in the form that editors parse, "file:line:column: error: ...", with the line quoted.
#pragma once

#include "check/document.h"

#include <stdio.h>

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_REMARK } Severity;

typedef struct {
    FILE *stream;
    bool color;
} Messages;

// Whether the stream is a terminal, and NO_COLOR is unset.
bool messages_suit_color(FILE *stream);

// A document, and where messages about it go.
typedef struct {
    const Messages *messages;
    Document *document;
} Origin;

// `where` lies in the origin's text and is underlined.
void message_at(const Origin *origin, Span where, Severity severity, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// An error at one byte. Returns false, so that a parser gives up in one statement.
bool reject_at(const Origin *origin, const char *at, const char *format, ...) G_GNUC_PRINTF(3, 4);
// A message about no place in particular.
void message_plain(const Messages *messages, Severity severity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// The part of a line that is quoted to show `at`: all of it, unless it is very long.
Span excerpt_around(Span line, const char *at);
void excerpt_print(const Messages *messages, size_t line_number, Span line, Span excerpt);
// Underlines the part of `marked` that lies in the excerpt. `label` may be NULL.
void excerpt_print_mark(const Messages *messages, Span line, Span excerpt, Span marked,
                        Severity severity, const char *label);

// The text in double quotes, shortened if it is long.
char *message_quote(Span text);
