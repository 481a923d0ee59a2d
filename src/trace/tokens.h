// The output of `cc -E -dD -C`, as tokens, macros and the files that they came from.
#pragma once

#include "trace/interner.h"

#include <glib.h>
#include <stdbool.h>

enum { TOKENS_LARGEST_BYTES = 64 << 20, TOKENS_MOST = 4000000, TOKENS_DEEPEST = 256 };

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } TokenKind;

typedef struct SourceFile {
    const char *path;
    const struct SourceFile *includer; // the first, or NULL
    bool is_system;
    bool is_own; // part of the traced library; see ownership.h
} SourceFile;

// Equal words in tokens and macros are the same pointer, and are in UTF-8.
typedef struct {
    TokenKind kind;
    guint partner; // of an opening bracket: the index of the closing one
    const char *text;
    const char *comment; // the one word of a comment just before it, as in `int /* width */,`
    const SourceFile *file;
} Token;

typedef struct {
    const char *name;
    const SourceFile *file;
    guint position;      // the index of the next token
    const char *comment; // directly above it, or NULL
    bool may_be_number;  // no parameters, no quotes, not empty and not undefined again
} Macro;

typedef struct {
    GArray *tokens;    // of Token, ending in TOKEN_END; brackets are balanced
    GPtrArray *macros; // of Macro, in order
    GPtrArray *files;  // of SourceFile, each after its includer
    Interner *strings;
} Tokens;

Tokens *tokens_read(const char *text, size_t length, GError **error);
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

// Whether it is UTF-8 and holds nothing of ASCII but letters, digits and _.
bool is_plain_name(const char *text);
