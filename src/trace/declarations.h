// The functions, typedefs and enumerators that preprocessed C declares. The compiler has accepted
// the text already, so what is not understood is skipped, not refused.
#pragma once

#include "trace/tokens.h"
#include "trace/type.h"

typedef struct {
    const char *name;
    const char *symbol; // differs from the name if it has an asm label
    const Type *type;   // a TYPE_FUNCTION
    const SourceFile *file;
    bool is_local;            // static, or defined here: a call to it never reaches the library
    bool is_unusual;          // it returns twice or has another calling convention
    unsigned format_position; // from 1, if an attribute says that it is a printf format; or 0
} Prototype;

typedef struct {
    GPtrArray *prototypes;  // of Prototype, in order; a redeclaration is merged into the first
    GHashTable *typedefs;   // name to Type
    GPtrArray *enumerators; // of const char *, in order
    GPtrArray *types;       // owns them all
    GHashTable *tags;       // "struct name", or a built-in type's spelling, to Type
    GHashTable *keywords;
    Interner *strings;
} Declarations;

// Borrows strings from `tokens`.
Declarations *declarations_read(Tokens *tokens);
void declarations_free(Declarations *declarations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Declarations, declarations_free)

// Words and stars, as in "const struct point *". NULL unless the header has that type.
const Type *declarations_parse_type(Declarations *declarations, const char *text);
