#include "trace/description.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/form.h"
#include "trace/infer.h"

#include <string.h>

bool description_is_numeric(const Description *description)
{
    ShapeKind kind = description->kind;
    return description->constants || description->is_timed ||
           (kind >= SHAPE_INTEGER && kind <= SHAPE_CHARACTER);
}

bool description_is_text(const Description *description)
{
    if (description->kind == SHAPE_BUFFER)
        return description->length || description->room;
    return description->kind >= SHAPE_STRING && description->kind <= SHAPE_UNTYPED;
}

// Whether it uses words that only a Form can follow.
static bool is_elaborate(const Description *description)
{
    return description->reading || description->choice || description->type || description->room ||
           description->filled || description->is_list || description->is_indirect ||
           description->kind > SHAPE_BYTES ||
           (description->length && strpbrk(description->length, "*[>"));
}

bool description_is_shape(const Description *description)
{
    return !is_elaborate(description) && !description->direction && !description->length &&
           description->kind != SHAPE_BYTES;
}

bool description_shape(const Description *description, Api *api, const Type *type, Shape *shape,
                       GError **error)
{
    ShapeKind kind = description->kind;
    bool is_pointer = type_pointee(type), is_integer = type->real->kind == TYPE_INTEGER;
    bool needs_pointer = kind >= SHAPE_BUFFER && kind != SHAPE_UNTYPED;
    if ((kind || description->constants || description->life) &&
        !(is_pointer || (is_integer && !needs_pointer)))
        return fail(error, TARE_ERROR_USAGE, "it is not %s",
                    needs_pointer ? "a pointer" : "an integer or a pointer");

    *shape = infer_shape(api, type);
    if (kind == SHAPE_HANDLE && shape->kind != SHAPE_HANDLE)
        *shape = infer_handle(api, type);
    if (kind) {
        shape->kind = kind;
        shape->constants = NULL;
    }
    if (description->constants) {
        shape->kind = is_pointer ? SHAPE_HANDLE : SHAPE_INTEGER;
        shape->constants = description->constants;
    }
    shape->handle = description->handle ?: shape->handle;
    if (kind == SHAPE_UNTYPED)
        shape->handle = api_intern(api, "ptr");
    shape->life = description->life;
    shape->is_timed |= description->is_timed;
    shape->secrecy = description->secrecy ?: shape->secrecy;
    api->has_secrets |= shape->secrecy != SECRECY_NONE;
    return true;
}

Parameter *function_find_parameter(ApiFunction *function, const char *name, GError **error)
{
    if (function->is_variadic && g_str_equal(name, function->variadic.name))
        return &function->variadic;
    guint64 position = 0;
    if (g_ascii_isdigit(*name) && function->parameter_count &&
        g_ascii_string_to_unsigned(name, 10, 1, function->parameter_count, &position, NULL))
        return &function->parameters[position - 1];
    for (unsigned i = 0; i <= function->parameter_count; i++)
        if (g_str_equal(function->parameters[i].name, name))
            return &function->parameters[i];
    if (!error)
        return NULL;

    g_autofree const char **names = g_new0(const char *, function->parameter_count + 2);
    for (unsigned i = 0; i <= function->parameter_count; i++)
        names[i] = function->parameters[i].name;
    g_autofree char *suggestion = text_suggest(name, names);
    fail(error, TARE_ERROR_USAGE, "%s has no parameter '%s'; %s", function->name, name, suggestion);
    return NULL;
}

static bool set_length(ApiFunction *function, const char *text, Parameter *parameter,
                       GError **error)
{
    guint64 count = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, UINT16_MAX, &count, NULL)) {
        parameter->length_kind = LENGTH_FIXED;
        parameter->length = count;
        return true;
    }
    const Parameter *source = function_find_parameter(function, text, error);
    if (!source)
        return false;
    const Type *pointee = source->type ? type_pointee(source->type) : NULL;
    if (!source->type || (pointee ?: source->type)->real->kind != TYPE_INTEGER)
        return fail(error, TARE_ERROR_USAGE, "its length, %s, is not an integer", text);
    if (source == function_result(function) && !parameter->is_output)
        return fail(error, TARE_ERROR_USAGE,
                    "only an output's length can be the result; add 'out'");
    parameter->length_kind = pointee ? LENGTH_POINTED : LENGTH_VALUE;
    parameter->length = source - function->parameters;
    return true;
}

// Whether the description is of what the parameter points to.
static bool describes_pointee(const Description *description, const Parameter *parameter)
{
    const Type *pointee = type_pointee(parameter->type);
    TypeKind element = pointee ? pointee->real->kind : TYPE_VOID;
    if (description->kind == SHAPE_STRING)
        return element == TYPE_POINTER;
    if (description->kind == SHAPE_BYTES)
        return false;
    return description->direction || description->length ||
           (description_is_numeric(description) && element == TYPE_INTEGER);
}

static bool can_be_read(const Type *type)
{
    const Type *real = type ? type->real : NULL;
    return real && (real->kind == TYPE_POINTER || real->kind == TYPE_INTEGER ||
                    (real->kind == TYPE_REAL && real->size <= sizeof(double)));
}

static bool needs_form(const Description *description, const Parameter *parameter)
{
    if (!parameter->type || is_elaborate(description) ||
        (description->kind == SHAPE_BUFFER && description->length))
        return true;
    const Type *pointee = type_pointee(parameter->type);
    return pointee && describes_pointee(description, parameter) && !can_be_read(pointee) &&
           (pointee->real->kind == TYPE_STRUCT || pointee->real->kind == TYPE_REAL);
}

static bool apply_form(const Description *description, Api *api, ApiFunction *function,
                       Parameter *parameter, GError **error)
{
    if (parameter->members)
        return fail(error, TARE_ERROR_USAGE, "it is passed by value; describe it under structs");
    bool is_result = parameter == function_result(function);
    Scope scope = {api, function, .is_result = is_result, .is_nested = is_result};
    const Form *form = parameter->type
                           ? form_build(&scope, description, (Subject){parameter->type}, error)
                           : form_build_variadic(&scope, description, error);
    if (!form)
        return false;
    parameter->form = form;
    parameter->is_indirect = parameter->is_output = false;
    if (parameter->type && type_pointee(parameter->type))
        parameter->shape = infer_handle(api, parameter->type);
    return true;
}

bool description_apply(const Description *description, Api *api, ApiFunction *function,
                       Parameter *parameter, GError **error)
{
    if (needs_form(description, parameter))
        return apply_form(description, api, function, parameter, error);
    const Type *pointee = type_pointee(parameter->type);
    Parameter changed = *parameter;
    changed.is_indirect = describes_pointee(description, parameter);
    if (changed.is_indirect && !can_be_read(pointee))
        return fail(error, TARE_ERROR_USAGE, "it does not point to a number or a pointer");
    if (description->kind == SHAPE_BYTES && !description->length)
        return fail(error, TARE_ERROR_USAGE, "bytes need a length, as in bytes(size)");
    changed.is_output = description->direction ? description->direction == DIRECTION_OUT
                                               : changed.is_indirect && !pointee->is_const;
    if (!changed.is_indirect || parameter->type->real->kind != TYPE_ARRAY)
        changed.length_kind = LENGTH_NONE;
    if (!description_shape(description, api, changed.is_indirect ? pointee : parameter->type,
                           &changed.shape, error) ||
        (description->length && !set_length(function, description->length, &changed, error)))
        return false;
    if (!changed.shape.life && changed.is_indirect == parameter->is_indirect)
        changed.shape.life = parameter->shape.life;
    changed.form = NULL;
    *parameter = changed;
    return true;
}
