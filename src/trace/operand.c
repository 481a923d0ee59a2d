#include "trace/operand.h"

#include "base/error.h"

#include <string.h>

static bool describe_integer(const Type *type, const char *name, Operand *field, GError **error)
{
    const Type *pointee = type_pointee(type), *real = (pointee ?: type)->real;
    field->is_pointed = pointee;
    field->size = real->size;
    return real->kind == TYPE_INTEGER ||
           fail(error, TARE_ERROR_USAGE, "%s is not an integer, nor points to one", name);
}

static bool resolve_member(const Scope *scope, const char *name, Operand *field, GError **error)
{
    const Field *member = struct_find_member(scope->record, name);
    if (!member || member->width)
        return fail(error, TARE_ERROR_USAGE, "%s has no member '%s' that can be read by itself",
                    scope->record_spelling, name);
    field->source = OPERAND_MEMBER;
    form_defer(scope->api, &field->where,
               member_offset_expression(scope->api, scope->record_spelling, name));
    return describe_integer(member->type, name, field, error);
}

static bool takes_same_arguments(const ApiFunction *function, const ApiFunction *other)
{
    bool is_same = other->parameter_count == function->parameter_count && !other->is_variadic &&
                   other->parameter_count <= WALK_CALL_ARGUMENTS;
    for (unsigned i = 0; is_same && i < other->parameter_count; i++) {
        const Type *real = other->parameters[i].type->real;
        is_same = real == function->parameters[i].type->real &&
                  (real->kind == TYPE_INTEGER || real->kind == TYPE_POINTER);
    }
    return is_same;
}

// Only for the length of a result, which is asked for once the call is over.
static bool resolve_call(const Scope *scope, guint index, Operand *field, GError **error)
{
    const ApiFunction *other = scope->api->functions->pdata[index];
    const Type *result = function_result(other)->type->real;
    *field = (Operand){OPERAND_CALL, result->size, .where = index};
    return (scope->is_result && result->kind == TYPE_INTEGER && result->size >= sizeof(int) &&
            takes_same_arguments(scope->function, other)) ||
           fail(error, TARE_ERROR_USAGE,
                "%s can give only a result's length, and only if it takes the same one or two "
                "arguments and returns an integer",
                other->name);
}

static gboolean is_called(const void *function, const void *name)
{
    return g_str_equal(((const ApiFunction *)function)->name, name);
}

// `part` is what follows the parameter's name: "[1]" or "->width".
static bool resolve_part(Api *api, const Parameter *source, const char *part, Operand *field,
                         GError **error)
{
    const Type *pointee = type_pointee(source->type);
    const char *spelling = pointee ? type_spelling(pointee) : NULL;
    const Field *member =
        spelling && g_str_has_prefix(part, "->") ? struct_find_member(pointee, part + 2) : NULL;
    bool is_element = pointee && g_regex_match_simple("^\\[[0-9]{1,4}]$", part, G_REGEX_RAW, 0);
    const Type *type = is_element ? pointee : member && !member->width ? member->type : NULL;
    if (!type || type->real->kind != TYPE_INTEGER)
        return fail(error, TARE_ERROR_USAGE, "%s%s is not an integer that can be read by itself",
                    source->name, part);
    field->is_pointed = true;
    field->size = type->real->size;
    if (is_element)
        field->offset = field->size * g_ascii_strtoull(part + 1, NULL, 10);
    else
        form_defer(api, &field->offset, member_offset_expression(api, spelling, member->name));
    return true;
}

bool operand_resolve(const Scope *scope, const char *text, bool may_be_result, Operand *field,
                     GError **error)
{
    guint64 number = 0;
    if (!text)
        return true;
    if (g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, NULL)) {
        *field = (Operand){OPERAND_CONSTANT, sizeof(uint64_t), .where = number};
        return true;
    }
    if (scope->record)
        return resolve_member(scope, text, field, error);
    if (!scope->function)
        return fail(error, TARE_ERROR_USAGE, "it cannot depend on '%s' here", text);
    guint index = 0;
    if (!function_find_parameter(scope->function, text, NULL) &&
        g_ptr_array_find_with_equal_func(scope->api->functions, text, is_called, &index))
        return resolve_call(scope, index, field, error);
    const char *part = text + strcspn(text, "[-");
    g_autofree char *name = g_strndup(text, part - text);
    const Parameter *source = function_find_parameter(scope->function, name, error);
    if (!source)
        return false;
    if (!source->type)
        return fail(error, TARE_ERROR_USAGE, "it cannot depend on '%s'", text);
    if (source == function_result(scope->function) && !may_be_result)
        return fail(error, TARE_ERROR_USAGE, "only an output can depend on the result; add 'out'");
    *field = (Operand){OPERAND_ARGUMENT, .where = source->first_value};
    return *part ? resolve_part(scope->api, source, part, field, error)
                 : describe_integer(source->type, text, field, error);
}

// Cuts "A * B" into at most `most` pieces, of which there is always a first.
static GStrv split_at(const char *text, const char *mark, int most)
{
    GStrv pieces = g_strsplit(text && *text ? text : " ", mark, most);
    for (char **piece = pieces; *piece; piece++)
        g_strstrip(*piece);
    return pieces;
}

bool operands_resolve_extent(const Scope *scope, const Description *description, Step *step,
                             GError **error)
{
    g_auto(GStrv) factors = split_at(description->length, "*", 1 + WALK_MAX_SCALES);
    bool is_late = step->is_output;
    if (!operand_resolve(scope, description->length ? factors[0] : NULL, is_late, &step->length,
                         error) ||
        !operand_resolve(scope, description->room, false, &step->room, error) ||
        !operand_resolve(scope, description->filled, is_late, &step->filled, error))
        return false;
    for (size_t i = 1; factors[i]; i++)
        if (!operand_resolve(scope, factors[i], is_late, &step->scales[i - 1], error))
            return false;
    step->length.is_indexed = description->has_own_length;
    return !step->length.is_indexed || step->length.is_pointed ||
           fail(error, TARE_ERROR_USAGE, "'each' needs an array of lengths");
}

// The selector is shown by the choice's constants too, which the header may not tie to its type.
static void name_selector(Api *api, Shape *shape, const ConstantSet *keys)
{
    if (shape->kind != SHAPE_INTEGER || (shape->constants && shape->constants->style == SET_FLAGS))
        return;
    ConstantSet *set = api_add_set(api, SET_ENUM);
    if (shape->constants)
        g_ptr_array_extend(set->members, shape->constants->members, NULL, NULL);
    g_ptr_array_extend(set->members, keys->members, NULL, NULL);
    shape->constants = set;
}

bool operand_resolve_selector(const Scope *scope, const char *text, Form *choice, GError **error)
{
    g_auto(GStrv) halves = split_at(text, "&", 2);
    if (halves[1] && !(choice->constant = description_constant(scope->api, halves[1], error)))
        return false;
    if (g_str_equal(halves[0], "*")) {
        choice->step.length = (Operand){OPERAND_SELF, sizeof(int), .is_pointed = true};
        return true;
    }
    if (!operand_resolve(scope, halves[0], false, &choice->step.length, error))
        return false;
    Parameter *selector = choice->step.length.source == OPERAND_ARGUMENT && !halves[1]
                              ? function_find_parameter(scope->function, halves[0], NULL)
                              : NULL;
    if (selector)
        name_selector(scope->api, &selector->shape, choice->shape.constants);
    return true;
}
