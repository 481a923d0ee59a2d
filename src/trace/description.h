// What a mapping file says about one value, such as "out new handle event" or "string(length)".
#pragma once

#include "trace/api.h"

typedef enum { DIRECTION_NONE, DIRECTION_IN, DIRECTION_OUT } Direction;

typedef struct {
    Direction direction;
    Life life;
    ShapeKind kind;               // SHAPE_VOID to keep what the type gives
    const ConstantSet *constants; // or NULL
    const char *handle;           // or NULL
    const char *length;           // a number, a parameter's name or "return"; or NULL
} Description;

// `sets` maps names to ConstantSet.
bool description_parse(Api *api, GHashTable *sets, const char *text, Description *description,
                       GError **error);
// Whether a set of that name would be hidden by one of the description's own words.
bool description_reserves(const char *word);

// These fail, changing nothing, if the description does not fit the type.
bool description_shape(const Description *description, Api *api, const Type *type, Shape *shape,
                       GError **error);
bool description_apply(const Description *description, Api *api, const ApiFunction *function,
                       Parameter *parameter, GError **error);

// By name, by "return" or by position from 1. NULL with a suggestion if there is none.
Parameter *function_find_parameter(const ApiFunction *function, const char *name, GError **error);
