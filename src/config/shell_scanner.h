// Reads the tokens of a POSIX shell script while copying it. Only shell.c uses this.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Scanner {
    const char *at;
    GString *copy;
    size_t token_end;     // in the copy, of the last word or operator
    GPtrArray *documents; // here-documents whose text has not yet come
    bool lost;            // it met what it does not understand
    // Reads the commands of a $( ), up to the closing parenthesis.
    void (*read_commands)(struct Scanner *scanner);
} Scanner;

void scanner_begin(Scanner *scanner, const char *script, void (*read_commands)(Scanner *scanner));
void scanner_clear(Scanner *scanner);

// These first pass blanks and a comment.
bool scanner_sees(Scanner *scanner, const char *symbol);
bool scanner_sees_word(Scanner *scanner, const char *word);
bool scanner_accept(Scanner *scanner, const char *symbol);
bool scanner_accept_word(Scanner *scanner, const char *word);
// Takes a symbol, and copies `replacement` for it.
bool scanner_replace(Scanner *scanner, const char *symbol, const char *replacement);
bool scanner_read_word(Scanner *scanner);
bool scanner_read_redirection(Scanner *scanner);
void scanner_skip_newlines(Scanner *scanner);

// Adds to the copy at or before the end of the last token.
void scanner_insert(Scanner *scanner, size_t position, const char *text);
// The here-documents from the `first` on get their text after the last token, not after the line.
void scanner_draw_documents(Scanner *scanner, size_t first);
