#include "trace/render.h"

#include "trace/literal.h"

#include <inttypes.h>

enum { SENTINEL_RANGE = 4096 }; // pointers such as (void *)-1 are marks, not addresses

static int64_t extend(uint64_t value, const Shape *shape)
{
    unsigned spare = 64 - 8 * MIN(shape->size, sizeof value);
    return shape->is_signed ? (int64_t)(value << spare) >> spare
                            : (int64_t)lowest_bytes(value, shape->size);
}

static void append_quote(const Renderer *renderer)
{
    if (renderer->is_json)
        g_string_append_c(renderer->out, '"');
}

static void append_word(const Renderer *renderer, const char *word)
{
    append_quote(renderer);
    literal_append_text(renderer->out, word);
    append_quote(renderer);
}

static void append_either(const Renderer *renderer, const char *text, const char *json)
{
    literal_append_text(renderer->out, renderer->is_json ? json : text);
}

static bool append_constant(const Renderer *renderer, const Shape *shape, uint64_t value)
{
    size_t before = renderer->out->len;
    append_quote(renderer);
    if (!constant_set_append(shape->constants, value, shape->size, renderer->out)) {
        g_string_truncate(renderer->out, before);
        return false;
    }
    append_quote(renderer);
    return true;
}

static void append_address(const Renderer *renderer, const Call *call, const Shape *shape,
                           uint64_t address, bool is_from_library)
{
    bool is_pointer = shape->size == sizeof(void *);
    if (!address) {
        append_either(renderer, is_pointer ? "NULL" : "0", is_pointer ? "null" : "0");
    } else if (is_pointer ? address + SENTINEL_RANGE < 2 * SENTINEL_RANGE
                          : (int64_t)address == -1) {
        literal_append_signed(renderer->out, address);
    } else if (shape->kind == SHAPE_BUFFER) {
        append_word(renderer, "buffer");
    } else {
        append_quote(renderer);
        literal_append_text(renderer->out, shape->handle);
        g_string_append_c(renderer->out, '#');
        literal_append_unsigned(renderer->out, handles_number(renderer->handles, call->origin,
                                                              shape, address, is_from_library));
        append_quote(renderer);
    }
}

static void append_real(const Renderer *renderer, const Shape *shape, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    literal_append_real(renderer->out, value, shape->size == sizeof(float), renderer->is_json);
}

static void append_scalar(const Renderer *renderer, const Call *call, const Shape *shape,
                          uint64_t value, bool is_from_library)
{
    GString *out = renderer->out;
    int64_t number = extend(value, shape);
    if (shape->constants && append_constant(renderer, shape, value))
        return;
    if (shape->kind == SHAPE_REAL)
        append_real(renderer, shape, value);
    else if (shape->kind >= SHAPE_HANDLE)
        append_address(renderer, call, shape, number, is_from_library);
    else if (shape->kind == SHAPE_BOOLEAN && (number == 0 || number == 1))
        literal_append_text(out, number ? "true" : "false");
    else if (shape->kind == SHAPE_HEX && !renderer->is_json)
        g_string_append_printf(out, "0x%" PRIx64, lowest_bytes(value, shape->size));
    else if (shape->kind == SHAPE_CHARACTER && !renderer->is_json && g_ascii_isprint(number))
        g_string_append_printf(out, number == '\'' || number == '\\' ? "'\\%c'" : "'%c'",
                               (int)number);
    else if (shape->is_signed)
        literal_append_signed(out, number);
    else
        literal_append_unsigned(out, number);
}

// A float in memory is widened, as the wrappers do with one that is passed by value.
static uint64_t element_at(const Captured *captured, const Shape *shape, size_t index)
{
    uint64_t value = 0;
    memcpy(&value, captured->bytes + index * shape->size, shape->size);
    if (shape->kind == SHAPE_REAL && shape->size == sizeof(float)) {
        float single;
        memcpy(&single, &value, sizeof single);
        memcpy(&value, &(double){single}, sizeof value);
    }
    return value;
}

bool call_has_failed(const Call *call)
{
    const Parameter *result = function_result(call->function);
    const Shape *shape = &result->shape;
    if (call->ending != CALL_RETURNED || shape->kind == SHAPE_VOID || shape->kind == SHAPE_STRUCT)
        return call->ending != CALL_RETURNED;
    uint64_t value = call->values[result->first_value];
    if (result->is_indirect || shape->kind >= SHAPE_HANDLE || shape->kind == SHAPE_BOOLEAN)
        return !value;
    if (shape->constants && shape->constants->is_status)
        return extend(value, shape) != 0;
    return shape->kind != SHAPE_REAL && shape->is_signed && extend(value, shape) < 0;
}

static const Captured *captured_of(const Call *call, const Parameter *parameter)
{
    bool is_after = parameter->is_output || parameter == function_result(call->function);
    return &(is_after ? call->on_exit : call->on_entry)[parameter->capture];
}

static bool is_unchanged(const Call *call, const Parameter *parameter, size_t index)
{
    const Captured *before = &call->on_entry[parameter->capture];
    size_t size = parameter->shape.size;
    return parameter->is_output && before->size >= (index + 1) * size &&
           memcmp(before->bytes + index * size, captured_of(call, parameter)->bytes + index * size,
                  size) == 0;
}

// An output that the call left alone may be whatever was on the stack, which differs between runs.
static bool is_leftover(const Call *call, const Parameter *parameter, size_t index)
{
    const Shape *shape = &parameter->shape;
    uint64_t value = element_at(captured_of(call, parameter), shape, index);
    if (!value || !is_unchanged(call, parameter, index) ||
        (shape->constants && constant_set_find(shape->constants, value, shape->size)))
        return false;
    bool looks_like_address = shape->kind == SHAPE_INTEGER && value >> 44 && !(value >> 48);
    return looks_like_address || call_has_failed(call);
}

static void append_bytes(const Renderer *renderer, const Captured *captured, bool is_binary)
{
    literal_append_string(renderer->out, captured->bytes, captured->size, is_binary,
                          renderer->is_json);
    if (captured->outcome != CAPTURED_CUT)
        return;
    g_string_truncate(renderer->out, renderer->out->len - renderer->is_json);
    append_either(renderer, "...", "...\"");
}

static void append_element(const Renderer *renderer, const Call *call, const Parameter *parameter,
                           size_t index)
{
    const Captured *captured = captured_of(call, parameter);
    if (is_leftover(call, parameter, index))
        append_word(renderer, "?");
    else if (parameter->shape.kind == SHAPE_STRING && captured[1].outcome != CAPTURED_NOTHING)
        append_bytes(renderer, &captured[1], false);
    else
        append_scalar(renderer, call, &parameter->shape,
                      element_at(captured, &parameter->shape, index), parameter->is_output);
}

static bool is_list(const Parameter *parameter)
{
    return parameter->length_kind != LENGTH_NONE && parameter->shape.kind != SHAPE_STRING;
}

static void append_pointed(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    const Captured *captured = parameter->capture < 0 ? NULL : captured_of(call, parameter);
    size_t count = captured ? captured->size / parameter->shape.size : 0;
    if (!captured || captured->outcome == CAPTURED_NOTHING || (!count && !is_list(parameter))) {
        append_either(renderer, "&?", "\"?\"");
        return;
    }
    if (!is_list(parameter)) {
        append_either(renderer, "&", "");
        append_element(renderer, call, parameter, 0);
        return;
    }
    // A library often fills only the start of an array of handles.
    size_t shown = count;
    while (shown > 1 && parameter->shape.kind == SHAPE_HANDLE &&
           is_unchanged(call, parameter, shown - 1))
        shown--;
    g_string_append_c(renderer->out, '[');
    for (size_t i = 0; i < shown; i++) {
        literal_append_text(renderer->out, i ? ", " : "");
        append_element(renderer, call, parameter, i);
    }
    if (shown && (shown < count || captured->outcome == CAPTURED_CUT))
        append_either(renderer, ", ...", ", \"...\"");
    g_string_append_c(renderer->out, ']');
}

static void append_name(const Renderer *renderer, const char *name, bool is_first)
{
    if (!is_first)
        literal_append(renderer->out, ", ", 2);
    append_word(renderer, name);
    append_either(renderer, "=", ": ");
}

static void append_struct(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    g_string_append_c(renderer->out, '{');
    for (guint i = 0; i < parameter->members->len; i++) {
        const Member *member = &g_array_index(parameter->members, Member, i);
        append_name(renderer, member->path, i == 0);
        append_scalar(renderer, call, &member->shape, call->values[parameter->first_value + i],
                      parameter == function_result(call->function));
    }
    if (parameter->has_more_members)
        append_either(renderer, parameter->members->len ? ", ..." : "...", "");
    g_string_append_c(renderer->out, '}');
}

void render_parameter(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    const Shape *shape = &parameter->shape;
    if (shape->kind == SHAPE_STRUCT) {
        append_struct(renderer, call, parameter);
        return;
    }
    uint64_t value = call->values[parameter->first_value];
    const Captured *captured = parameter->capture < 0 ? NULL : captured_of(call, parameter);
    if (parameter->is_indirect && !value)
        append_either(renderer, "NULL", "null");
    else if (parameter->is_indirect)
        append_pointed(renderer, call, parameter);
    else if (captured && captured->outcome != CAPTURED_NOTHING &&
             !(parameter->is_output && call_has_failed(call)))
        append_bytes(renderer, captured, shape->kind == SHAPE_BYTES);
    else
        append_scalar(renderer, call, shape, value, parameter == function_result(call->function));
}

void render_arguments(const Renderer *renderer, const Call *call)
{
    const ApiFunction *function = call->function;
    for (unsigned i = 0; i < function->parameter_count; i++) {
        append_name(renderer, function->parameters[i].name, i == 0);
        render_parameter(renderer, call, &function->parameters[i]);
    }
    if (function->is_variadic && function->parameter_count)
        append_either(renderer, ", ...", "");
}

bool call_find_number(const Call *call, const Parameter *parameter, uint64_t *number)
{
    if (!parameter->is_indirect) {
        *number = extend(call->values[parameter->first_value], &parameter->shape);
        return parameter != function_result(call->function) || call->ending == CALL_RETURNED;
    }
    if (parameter->capture < 0 || captured_of(call, parameter)->size != parameter->shape.size ||
        is_leftover(call, parameter, 0))
        return false;
    *number =
        extend(element_at(captured_of(call, parameter), &parameter->shape, 0), &parameter->shape);
    return true;
}
