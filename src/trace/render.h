// A call's arguments and result, in words.
#pragma once

#include "trace/scalar.h"

// Handles are numbered as they are rendered, so render each call once, in order.
void render_parameter(const Renderer *renderer, const Call *call, const Parameter *parameter);
// `name=value, ...`, or the members of a JSON object.
void render_arguments(const Renderer *renderer, const Call *call);

// Whether the result says that the call failed: NULL, a negative number or an error's name.
bool call_has_failed(const Call *call);
// The number that a parameter is or points to. False if there is none, or more than one.
bool call_find_number(const Call *call, const Parameter *parameter, uint64_t *number);
