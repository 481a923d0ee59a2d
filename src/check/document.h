// A check file or an input: the text as it is matched, and the way back to what was written.
#pragma once

#include "check/span.h"

#define LARGEST_CHECK_FILE_BYTES ((size_t)64 << 20)
#define LARGEST_INPUT_BYTES ((size_t)16 << 30)

typedef struct Document Document;

typedef struct {
    size_t line;    // from 1
    Span line_text; // as written, without its line end
    const char *at; // within line_text, or at its end
} DocumentPosition;

// CRLF becomes LF and, unless `keep_blanks`, each run of spaces and tabs becomes one space.
// Fails if there is no memory for that.
Document *document_new(const char *name, GBytes *bytes, bool keep_blanks, GError **error);
// Text from the command line, left exactly as it is.
Document *document_new_argument(const char *name, const char *text);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

const char *document_name(const Document *document);
Span document_text(const Document *document);

// `at` points into document_text(), or at its end.
DocumentPosition document_locate(Document *document, const char *at);
// The text as written, from the start of a line on. Empty if there is no such line.
Span document_written_from(Document *document, size_t line);
