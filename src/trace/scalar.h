// Single numbers, pointers and texts of a call, in C's notation or in JSON's.
#pragma once

#include "trace/call.h"
#include "trace/handles.h"
#include "trace/secrets.h"

typedef struct {
    GString *out;
    Handles *handles;
    bool is_json;
    Secrets *secrets; // NULL to show them
    bool shows_times;
} Renderer;

// A constant's or a handle's name: a string in JSON.
void render_word(const Renderer *renderer, const char *word);
void render_either(const Renderer *renderer, const char *text, const char *json);
// `name=`, after a comma unless it is the first.
void render_name(const Renderer *renderer, const char *name, bool is_first);

// A float has been widened to a double.
void render_scalar(const Renderer *renderer, const Call *call, const Shape *shape, uint64_t value,
                   bool is_from_library);
// From the 16 bytes that hold it.
void render_long_double(const Renderer *renderer, const void *bytes);
void render_text(const Renderer *renderer, const Shape *shape, const Captured *captured);

// Extended to 64 bits by its sign, if it has one.
int64_t scalar_extend(uint64_t value, const Shape *shape);
// As render_scalar() takes it, from memory.
uint64_t scalar_load(const void *bytes, const Shape *shape);

static inline bool is_long_double(const Shape *shape)
{
    return shape->kind == SHAPE_REAL && shape->size > sizeof(double);
}

// As Linux gives them out for the heap, libraries and stacks.
static inline bool looks_like_address(uint64_t value)
{
    return value >> 44 && !(value >> 48);
}
