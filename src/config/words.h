// Command lines as people type them: splitting into words, and filling in {placeholders}.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SYNTAX_WORDS,     // only words and quotes
    SYNTAX_EXPANSION, // $, `, *, ? or ~, which mean something else without a shell
    SYNTAX_OPERATOR,  // a pipe, a redirection, a list or an assignment
} Syntax;

Syntax words_syntax(const char *line);
// With `shell`, the words that run the line in /bin/sh: see shell.h.
GStrv words_split(const char *line, bool shell, GError **error);

// Replaces each {name} that `values` has, leaving other braces alone. If `text` is a command
// line, each value is quoted as its place requires, so that it stays one piece of text.
char *words_fill(const char *text, GHashTable *values, bool is_command);
