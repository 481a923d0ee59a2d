#include "trace/render.h"

#include "trace/items.h"
#include "trace/literal.h"

static uint64_t element_at(const Captured *captured, const Shape *shape, size_t index)
{
    return scalar_load(captured->bytes + index * shape->size, shape);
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
        return scalar_extend(value, shape) != 0;
    return shape->kind != SHAPE_REAL && shape->is_signed && scalar_extend(value, shape) < 0;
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
    return (shape->kind == SHAPE_INTEGER && looks_like_address(value)) || call_has_failed(call);
}

static void append_element(const Renderer *renderer, const Call *call, const Parameter *parameter,
                           size_t index)
{
    const Captured *captured = captured_of(call, parameter);
    if (is_leftover(call, parameter, index))
        render_word(renderer, "?");
    else if (parameter->shape.kind == SHAPE_STRING && captured[1].outcome != CAPTURED_NOTHING)
        render_text(renderer, &parameter->shape, &captured[1]);
    else
        render_scalar(renderer, call, &parameter->shape,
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
        render_either(renderer, "&?", "\"?\"");
        return;
    }
    if (!is_list(parameter)) {
        render_either(renderer, "&", "");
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
        render_either(renderer, ", ...", ", \"...\"");
    g_string_append_c(renderer->out, ']');
}

static void append_value(const Renderer *renderer, const Call *call, const Parameter *parameter,
                         const Shape *shape, unsigned position)
{
    const uint64_t *value = &call->values[parameter->first_value + position];
    if (is_long_double(shape))
        render_long_double(renderer, value);
    else
        render_scalar(renderer, call, shape, *value, parameter == function_result(call->function));
}

static void append_struct(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    g_string_append_c(renderer->out, '{');
    for (guint i = 0; i < parameter->members->len; i++) {
        const Member *member = &g_array_index(parameter->members, Member, i);
        render_name(renderer, member->path, i == 0);
        append_value(renderer, call, parameter, &member->shape, member->first_value);
    }
    if (parameter->has_more_members)
        render_either(renderer, parameter->members->len ? ", ..." : "...", "");
    g_string_append_c(renderer->out, '}');
}

void render_parameter(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    const Shape *shape = &parameter->shape;
    if (shape->kind == SHAPE_STRUCT) {
        append_struct(renderer, call, parameter);
        return;
    }
    if (parameter->form && parameter->capture >= 0) {
        items_render(renderer, call, parameter);
        return;
    }
    uint64_t value = call->values[parameter->first_value];
    const Captured *captured = parameter->capture < 0 ? NULL : captured_of(call, parameter);
    if (parameter->is_indirect && !value)
        render_either(renderer, "NULL", "null");
    else if (parameter->is_indirect)
        append_pointed(renderer, call, parameter);
    else if (captured && captured->outcome != CAPTURED_NOTHING &&
             !(parameter->is_output && call_has_failed(call)))
        render_text(renderer, shape, captured);
    else
        append_value(renderer, call, parameter, shape, 0);
}

void render_arguments(const Renderer *renderer, const Call *call)
{
    const ApiFunction *function = call->function;
    if (renderer->secrets)
        secrets_begin_call(renderer->secrets, function, call->values[0]);
    for (unsigned i = 0; i < function->parameter_count; i++) {
        render_name(renderer, function->parameters[i].name, i == 0);
        render_parameter(renderer, call, &function->parameters[i]);
    }
    if (function->variadic.capture >= 0)
        items_render_variadic(renderer, call);
    else if (function->is_variadic && function->parameter_count)
        render_either(renderer, ", ...", "");
}

bool call_find_number(const Call *call, const Parameter *parameter, uint64_t *number)
{
    if (!parameter->is_indirect) {
        *number = scalar_extend(call->values[parameter->first_value], &parameter->shape);
        return parameter != function_result(call->function) || call->ending == CALL_RETURNED;
    }
    if (parameter->capture < 0 || captured_of(call, parameter)->size != parameter->shape.size ||
        is_leftover(call, parameter, 0))
        return false;
    *number = scalar_extend(element_at(captured_of(call, parameter), &parameter->shape, 0),
                            &parameter->shape);
    return true;
}
