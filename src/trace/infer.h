// How to show values, as far as the header itself tells.
#pragma once

#include "trace/api.h"

// Links integer typedefs to the macros under a comment that names them, in `type_shapes`.
void infer_commented_constants(Api *api);

// For a value of that type, looking in `type_shapes` first. It is never indirect.
Shape infer_shape(Api *api, const Type *type);
// For a pointer that is to be shown as a handle, whatever it points to.
Shape infer_handle(Api *api, const Type *type);

// Describes every parameter and result, and numbers their values.
void infer_parameters(Api *api);
// Then gives forms to the structs behind pointers, and to the arguments of printf-like functions.
void infer_forms(Api *api);

// Whether a pointer of that type is shown by the struct that it points to.
bool infer_shows_members(const Api *api, const Type *pointer);
// Whether the struct is a link of a list.
bool infer_is_chain(const Type *record);
// Whether the field after a string of that name is its length.
bool infer_is_length(const Field *length, const char *string);
// For a parameter or member: a string called like a password is secret.
Secrecy infer_secrecy(const char *name, const Type *type);
// What a mapping has said of the type or of one that it stands for, or NULL.
const Shape *infer_find_mapped(const Api *api, const Type *type);
