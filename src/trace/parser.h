// The two halves of a C declaration: its specifiers, and each declarator after them.
#pragma once

#include "trace/declarations.h"
#include "trace/keywords.h"

typedef struct {
    Declarations *result;
    const Token *first, *at;
    Interner *strings;
    GHashTable *keywords;
    GHashTable *tags;       // "struct name", or a built-in type's spelling, to Type
    GHashTable *prototypes; // name to Prototype
} Parser;

// What words and attributes anywhere in a declaration say about it.
typedef struct {
    bool is_typedef, is_static, is_inline;
    bool is_unusual; // see Prototype
    bool is_resized; // by vector_size or mode
    const char *label;
    unsigned format_position; // see Prototype
} Traits;

static inline bool token_is(const Token *token, char mark)
{
    return token->kind == TOKEN_MARK && token->text[0] == mark && !token->text[1];
}

Type *parser_new_type(Parser *parser, TypeKind kind, const Type *target);
// Moves past one token, or past a bracket and all in it.
void parser_skip(Parser *parser);

// NULL if there is no type here.
const Type *parser_read_specifiers(Parser *parser, Traits *traits);
// The name is NULL in an abstract declarator.
Field parser_read_declarator(Parser *parser, const Type *base, Traits *traits);
