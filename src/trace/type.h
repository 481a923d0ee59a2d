// C types, as far as tracing needs them. Sizes are this machine's.
#pragma once

#include "trace/tokens.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TYPE_VOID,
    TYPE_INTEGER, // enums too
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_STRUCT,
    TYPE_OPAQUE,  // can be passed on by name, but not shown: a union, a complex number, a vector
    TYPE_UNKNOWN, // not understood
    TYPE_ALIAS,   // a typedef, or `const` before another type
} TypeKind;

#define ARGUMENT_LIST_TAG "struct va_list"

typedef struct Type Type;

typedef struct {
    const char *name; // or NULL
    const Type *type;
    const char *width; // of a bit-field, as an expression; otherwise NULL
} Field;

struct Type {
    TypeKind kind;
    const char *name;         // as C spells it, or NULL
    const Type *target;       // what it stands for, points to, holds or returns
    const Type *real;         // with aliases looked through
    Type *pointer, *constant; // "T *" and "const T", once they have been met
    bool is_const;            // by itself or through an alias
    const SourceFile *file;   // of a typedef, or of a struct's members

    unsigned size;      // of a number in bytes; of an array in elements, or 0 if not a plain number
    bool has_dimension; // an array, unless it is written []
    bool is_signed, is_boolean, is_character;
    GPtrArray *enumerators; // of const char *, or NULL
    bool has_shifts;        // some enumerator is written with <<

    GArray *fields;    // of Field: parameters, or members once they are known
    bool is_variadic;  // also when its parameters are not declared
    const char *label; // of a struct or union: the first typedef for it or for a pointer to it
};

// The first name on the way through the aliases, or NULL.
const char *type_spelling(const Type *type);
// Whether `name` is one of those on that way.
bool type_is_called(const Type *type, const char *name);
// What a parameter of this type points to, arrays and functions being passed as pointers; or NULL.
const Type *type_pointee(const Type *type);
// Whether it is a va_list that can be read, as on x86-64.
bool type_is_argument_list(const Type *type);
