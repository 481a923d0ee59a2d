// The words that C and its GNU extensions reserve in declarations, by their effect.
#pragma once

#include "trace/interner.h"

#include <glib.h>

typedef enum {
    KEYWORD_NONE,
    KEYWORD_IGNORED,
    KEYWORD_CONST,
    KEYWORD_TYPEDEF,
    KEYWORD_STATIC,
    KEYWORD_INLINE,
    KEYWORD_ATTRIBUTE, // followed by brackets
    KEYWORD_ASM,
    KEYWORD_TYPEOF,
    KEYWORD_ATOMIC,
    KEYWORD_STRUCT,
    KEYWORD_UNION,
    KEYWORD_ENUM,
    // From here on, words that combine into the name of a built-in type.
    KEYWORD_VOID,
    KEYWORD_BOOL,
    KEYWORD_CHAR,
    KEYWORD_SHORT,
    KEYWORD_INT,
    KEYWORD_LONG,
    KEYWORD_SIGNED,
    KEYWORD_UNSIGNED,
    KEYWORD_FLOAT,
    KEYWORD_DOUBLE,
    KEYWORD_EXOTIC,
    KEYWORD_EXOTIC_NAME, // the same in gcc, but a typedef in clang
    KEYWORD_COUNT,
} Keyword;

// From each word's address in `strings` to its Keyword.
GHashTable *keywords_new(Interner *strings);
