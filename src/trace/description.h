// What a mapping file says about one value, such as "out new handle event", "string(length)" or
// "list string until 0". docs/mappings.md has the words.
#pragma once

#include "config/yaml.h"
#include "trace/api.h"

typedef enum { DIRECTION_NONE, DIRECTION_IN, DIRECTION_OUT } Direction;
typedef enum { READ_BY_KIND, READ_STRUCT, READ_OBJECT, READ_CHAIN, READ_PRINTF } Reading;

// Descriptions of one value, of which another value selects one.
typedef struct {
    const char *name;
    GPtrArray *cases; // of Case
    ConstantSet *keys;
} Choice;

// Its strings are the Api's, and may be NULL.
typedef struct {
    Direction direction;
    Life life;
    Secrecy secrecy;
    ShapeKind kind; // SHAPE_VOID to keep what the type gives
    Reading reading;
    const ConstantSet *constants;
    const Choice *choice;
    const char *handle; // its kind, a buffer's unit, or the letters that printf takes for strings
    const char *length; // in the brackets, where a choice has its selector and printf its format
    const char *room, *filled, *each, *end; // after within, filled, each and until
    const Type *type;                       // after as
    bool is_timed, is_list, is_inline, is_indirect, is_omitted;
    bool has_own_length; // an element whose `length` is an array with one for each
} Description;

// A description of a member or of a variadic argument.
typedef struct {
    const char *name;
    Description description;
    const Node *node; // to blame if it does not fit; NULL to pass over that
} Rule;

typedef struct {
    const char *name;     // for messages
    GPtrArray *constants; // of borrowed Constant
    bool is_default, is_lenient;
    GArray *rules; // of Rule; other than one only for variadic arguments
} Case;

// The names that mappings have defined.
typedef struct {
    GHashTable *sets, *choices;
    bool prefers_words; // to a set of the same name, which a user's file may have
} Vocabulary;

Choice *choice_new(Api *api, const char *name);
void choice_free(Choice *choice);
Case *choice_add_case(Choice *choice, const char *name);

bool description_parse(Api *api, const Vocabulary *vocabulary, const char *text,
                       Description *description, GError **error);
// Whether a set of that name would be hidden by one of the description's own words.
bool description_reserves(const char *word);
// A number, or one of the header's constants.
const Constant *description_constant(Api *api, const char *text, GError **error);

bool description_is_numeric(const Description *description);
// Whether it is of the bytes behind a pointer.
bool description_is_text(const Description *description);
// Whether it says no more than a Shape holds, so that it can describe a type.
bool description_is_shape(const Description *description);

// These fail, changing nothing, if the description does not fit the type.
bool description_shape(const Description *description, Api *api, const Type *type, Shape *shape,
                       GError **error);
bool description_apply(const Description *description, Api *api, ApiFunction *function,
                       Parameter *parameter, GError **error);

// By name, by "return", by "..." or by position from 1. NULL with a suggestion if there is none.
Parameter *function_find_parameter(ApiFunction *function, const char *name, GError **error);
