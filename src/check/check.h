// Checks text against the directives of a check file, in FileCheck's language.
//
// These functions use the default options: the prefix CHECK, and a misspelt directive is an error.
// They explain anything but a clean pass on `messages`, as "file:line:column: error: ...".
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// The values are the exit codes of `tare check`.
typedef enum {
    CHECK_PASSED = 0,
    CHECK_FAILED = 1,  // the input does not match
    CHECK_INVALID = 2, // a file is unreadable, the input empty or the check file malformed
} CheckOutcome;

// Only reads the check file, so that a mistake in it shows before the input is produced.
CheckOutcome check_validate(const char *check_path, FILE *messages);

// `input_name` stands for the text in messages.
CheckOutcome check_text(const char *check_path, const char *input_name, const char *text,
                        size_t length, FILE *messages);

typedef struct {
    size_t line;
    char *pattern;
    bool is_literal;     // it has no {{regexes}} or [[variables]], whatever it looks like
    bool is_negative;    // a -NOT
    bool continues_line; // a -SAME
} CheckLine;

// The directives of a valid check file, as an array of CheckLine.
GArray *check_read_lines(const char *check_path, GError **error);
