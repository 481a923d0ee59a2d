// What the recorder found by following a Form, in words.
#pragma once

#include "trace/scalar.h"

// Of a parameter that has a form, and a capture for it.
void items_render(const Renderer *renderer, const Call *call, const Parameter *parameter);
// The arguments after the named ones, each as `, name=value`.
void items_render_variadic(const Renderer *renderer, const Call *call);

// `member` is the name of the struct's member or variadic argument that holds it, or NULL.
typedef void ConstantVisitor(const char *member, const Shape *shape, uint64_t number, void *data);
// For each number in it that has named constants.
void items_visit_constants(const Call *call, const Parameter *parameter, ConstantVisitor *visit,
                           void *data);
