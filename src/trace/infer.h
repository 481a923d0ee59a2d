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
