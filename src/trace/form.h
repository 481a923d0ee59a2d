// Values that take more than one copy to show: structs, lists, and values whose type another one
// selects. Each is a graph of Forms. A Form is a Step for the recorder (see calls/steps.h) together
// with what only tare needs: a name, a Shape, and the constants that the compiler has yet to
// supply.
//
// form_build.c and form_choice.c make forms from descriptions, form_struct.c from the members of
// structs, and items.c shows what the recorder found by them.
#pragma once

#include "trace/description.h"

enum { FORMS_MOST = 500000 };

struct Form {
    Step step;
    uint32_t number;
    Shape shape;      // of a number, or of a pointer that is not followed
    const char *name; // of a member or of a choice, or a buffer's unit
    Form *inner;
    GPtrArray *parts;         // of borrowed Form: members or cases, in order; or NULL
    const Constant *constant; // the step's; a case is left out if it has no value
    const Constant *offset;   // likewise, of a member
    bool is_link;             // a struct as a chain shows it, without the pointer to the next
    bool is_object;           // a pointer whose handle is shown before the members
    bool is_partial;          // a struct of which some members cannot be shown
};

// Where a value stands, which decides what the names in its description mean.
typedef struct {
    Api *api;
    ApiFunction *function; // for an argument or the result
    const Type *record;    // for a member
    const char *record_spelling;
    bool is_result;
    bool is_variadic; // among the arguments after the named ones
    bool is_nested;   // read along with what holds it, so never an output by itself
    unsigned choice_depth;
} Scope;

typedef struct {
    const Type *type;
    const char *lvalue; // a C expression of that type, in case the type has no name; or NULL
    bool is_in_memory;  // so an array is its elements, and not a pointer to them
} Subject;

Forms *forms_new(void);
void forms_free(Forms *forms);

Form *form_new(Api *api, StepKind kind);
// Sets the error, and returns NULL.
Form *form_refuse(GError **error, const char *message);
void form_add_part(Form *form, Form *part);
// Stores the constant's value there once it is known.
void form_defer(Api *api, uint32_t *field, const char *expression);

// NULL if the description does not fit. The subject's type is NULL for a variadic argument.
Form *form_build(const Scope *scope, const Description *given, Subject subject, GError **error);
// For a description with a choice: of one value, or of each key and value in a list.
Form *form_build_choice(const Scope *scope, const Description *description, Subject subject,
                        GError **error);
Form *form_build_pair(const Scope *scope, const Description *description, Subject key,
                      GError **error);
// For the "..." of the scope's function.
Form *form_build_variadic(const Scope *scope, const Description *description, GError **error);

// Its members are filled in by forms_complete(). NULL if the struct is incomplete or has no name.
Form *form_of_struct(Api *api, Subject subject, bool is_link);
// The first member that points to the struct's own type, or NULL.
const Field *struct_find_link(const Type *record);
const Field *struct_find_member(const Type *record, const char *name);
// How the compiler can be asked about the subject's type, or NULL.
const char *subject_spelling(Api *api, Subject subject);
const char *member_offset_expression(Api *api, const char *spelling, const char *member);
// Fails if a mapping's description of a member does not fit it.
bool forms_complete(Api *api, GError **error);

// Once the constants are known.
void forms_settle(Api *api);
// Whether any part of it is read when the call returns.
bool form_has_output(const Form *form);

// A bit-field, whose place only follows from the members before it.
typedef struct {
    Form *member;           // NULL if it has no name
    const Constant *before; // where the last plain member ends; NULL after another bit-field
    const Constant *width, *struct_alignment;
    unsigned unit; // the size of its type
} BitField;

typedef struct {
    uint32_t *field;
    const Constant *constant;
} Deferred;

typedef struct {
    Form *form;
    const Type *record;
    const char *spelling;
} PendingStruct;

struct Forms {
    GPtrArray *all; // by number; the first is none
    GArray *deferred, *bit_fields, *pending;
    GHashTable *structs[2]; // a Type to its Form, by `is_link`
    GHashTable *tagged;     // a Choice that the value itself selects from, to its Form
    GHashTable *rules;      // a struct's Type to a table from its members' names to Rule
    GHashTable *handles;    // the Types of structs that are known by their address
    GPtrArray *choices;     // of Choice
};
