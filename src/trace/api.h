// A library's functions, and how to show each of their arguments.
#pragma once

#include "calls/recording.h"
#include "trace/constants.h"
#include "trace/declarations.h"
#include "trace/names.h"

typedef enum {
    SHAPE_VOID,
    SHAPE_INTEGER,
    SHAPE_HEX,
    SHAPE_OCTAL,
    SHAPE_BOOLEAN,
    SHAPE_CHARACTER,
    SHAPE_REAL,
    // The rest, up to SHAPE_STRUCT, are addresses.
    SHAPE_HANDLE, // shown as a kind and a number
    SHAPE_BUFFER, // shown only as being there
    SHAPE_STRING,
    SHAPE_BYTES,
    SHAPE_DATA, // bytes if they are few, otherwise their number
    SHAPE_UTF16,
    SHAPE_UTF16_BE,
    SHAPE_UNTYPED, // by what it looks like: a handle, a number or bytes; also fits an integer
    SHAPE_STRUCT,
} ShapeKind;

typedef enum { LIFE_CONTINUES, LIFE_BEGINS, LIFE_MAY_END } Life;
typedef enum { SECRECY_NONE, SECRECY_PARTS, SECRECY_WHOLE } Secrecy; // see secrets.h

typedef struct {
    ShapeKind kind;
    unsigned size; // in bytes
    bool is_signed;
    const Constant *enum_size;    // replaces `size` once it is known
    const ConstantSet *constants; // or NULL
    const char *handle;           // its kind; equal kinds are the same pointer
    Life life;
    Secrecy secrecy;
    bool is_timed; // it comes from a clock, so it would make every trace differ
} Shape;

typedef struct Form Form; // see form.h
typedef struct Forms Forms;

// A number or a pointer inside a struct that is passed by value.
typedef struct {
    const char *path; // "origin.x"
    const Type *type;
    Shape shape;
    unsigned first_value; // among its struct's
} Member;

// An argument or the result.
typedef struct {
    const char *name;
    const Type *type;
    Shape shape;      // of the value or, if it is indirect, of what that points to
    bool is_indirect; // it points to one such value, or with a length to several
    bool is_output;   // what it points to is read when the call returns
    LengthKind length_kind;
    unsigned length;  // a number of elements, or the position of the parameter that has it
    const Form *form; // if it takes more than that to show; it then overrides the above

    GArray *members;       // of Member, for SHAPE_STRUCT; they are its values
    bool has_more_members; // than are shown
    unsigned first_value;  // among the call's
    int capture;           // among the plan's, or -1; an indirect string has the next one too
} Parameter;

typedef struct {
    const char *name, *symbol;
    Parameter *parameters; // followed by the result
    unsigned parameter_count;
    bool is_variadic;
    Parameter variadic;       // "...", which has no type, and is shown only by a form
    unsigned format_position; // see Prototype
    const char *refusal;      // why it cannot be wrapped, or NULL
    bool is_private;          // a helper that the header defines for itself, and no user looks for
    FunctionPlan plan;
} ApiFunction;

typedef struct {
    Tokens *tokens;
    Declarations *declarations;
    GPtrArray *functions;    // of ApiFunction, sorted by symbol; the index is its number in records
    GPtrArray *constants;    // of Constant: all that are needed
    GPtrArray *sets;         // of ConstantSet
    GHashTable *type_shapes; // a type's name to the Shape that it is shown as
    GHashTable *prefixes;    // of the exported functions' names
    GHashTable *constants_by_expression, *sets_by_enum;
    Names *constant_names; // NULL until needed
    Forms *forms;
    bool has_secrets;
} Api;

// The functions of the library that `headers` belong to, not yet described.
Api *api_new_take(Tokens *tokens, const char *const *headers);
void api_free(Api *api);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Api, api_free)

static inline Parameter *function_result(const ApiFunction *function)
{
    return &function->parameters[function->parameter_count];
}

static inline bool shape_has_constants(const Shape *shape)
{
    return shape->kind == SHAPE_INTEGER && shape->constants && !shape->secrecy;
}

// How many of a call's values it takes: two for a long double.
static inline unsigned shape_value_count(const Shape *shape)
{
    return shape->kind == SHAPE_VOID ? 0 : 1 + (shape->size > sizeof(uint64_t));
}

// Once the constants are known.
void shape_settle(Shape *shape);

// The header's macros and enumerators. Borrowed.
Names *api_constant_names(Api *api);
Names *api_function_names(const Api *api);
// Whether the name starts as that of some function that the library exports: sqlite3_, cl, XML_.
bool api_has_prefix_of(const Api *api, const char *name);

const char *api_intern(Api *api, const char *text);
Constant *api_constant(Api *api, const char *expression);
ConstantSet *api_add_set(Api *api, SetStyle style);

// Once the constants are known: decides what to copy from memory in each call.
void api_plan(Api *api);
