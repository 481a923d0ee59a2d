#include "trace/description.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/infer.h"

#include <string.h>

static const struct {
    const char *word;
    Description meaning;
} WORDS[] = {
    {"in", {.direction = DIRECTION_IN}},  {"out", {.direction = DIRECTION_OUT}},
    {"new", {.life = LIFE_BEGINS}},       {"released", {.life = LIFE_MAY_END}},
    {"number", {.kind = SHAPE_INTEGER}},  {"hex", {.kind = SHAPE_HEX}},
    {"boolean", {.kind = SHAPE_BOOLEAN}}, {"handle", {.kind = SHAPE_HANDLE}},
    {"buffer", {.kind = SHAPE_BUFFER}},   {"string", {.kind = SHAPE_STRING}},
    {"bytes", {.kind = SHAPE_BYTES}},
};

static const Description *meaning_of(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        if (g_str_equal(WORDS[i].word, word))
            return &WORDS[i].meaning;
    return NULL;
}

bool description_reserves(const char *word)
{
    return meaning_of(word);
}

static bool refuse_word(GHashTable *sets, const char *word, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        g_strv_builder_add(builder, WORDS[i].word);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(sets, NULL);
    g_strv_builder_addv(builder, names);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *suggestion = text_suggest(word, (const char *const *)known);
    return fail(error, TARE_ERROR_USAGE, "'%s' is not under enums or flags; %s", word, suggestion);
}

static bool add_word(Api *api, GHashTable *sets, const char *word, Description *description,
                     GError **error)
{
    if (description->kind == SHAPE_HANDLE && !description->handle) {
        description->handle = api_intern(api, word);
        return is_plain_name(word) ||
               fail(error, TARE_ERROR_USAGE, "a handle's name is made of letters, digits and _");
    }
    if (description->kind || description->constants)
        return fail(error, TARE_ERROR_USAGE,
                    "unexpected '%s'; write [in|out] [new|released] [KIND] [(LENGTH)]", word);
    const Description *meaning = meaning_of(word);
    if (!meaning) {
        description->constants = g_hash_table_lookup(sets, word);
        return description->constants || refuse_word(sets, word, error);
    }
    description->direction = meaning->direction ?: description->direction;
    description->life = meaning->life ?: description->life;
    description->kind = meaning->kind;
    return true;
}

bool description_parse(Api *api, GHashTable *sets, const char *text, Description *description,
                       GError **error)
{
    *description = (Description){0};
    g_autofree char *copy = g_strstrip(g_strdup(text));
    if (!*copy)
        return fail(error, TARE_ERROR_USAGE, "expected a description, such as 'string' or 'out'");
    char *length = strchr(copy, '(');
    if (length) {
        if (!g_str_has_suffix(length, ")"))
            return fail(error, TARE_ERROR_USAGE, "the length goes last, as in string(size)");
        length[strlen(length) - 1] = '\0';
        *length++ = '\0';
        description->length = api_intern(api, g_strstrip(length));
    }
    g_auto(GStrv) words = g_strsplit_set(copy, " \t\n", -1);
    for (char **word = words; *word; word++)
        if (**word && !add_word(api, sets, *word, description, error))
            return false;
    return true;
}

bool description_shape(const Description *description, Api *api, const Type *type, Shape *shape,
                       GError **error)
{
    ShapeKind kind = description->kind;
    bool is_pointer = type_pointee(type), is_integer = type->real->kind == TYPE_INTEGER;
    bool needs_pointer = kind == SHAPE_BUFFER || kind == SHAPE_STRING || kind == SHAPE_BYTES;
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
    shape->life = description->life;
    return true;
}

Parameter *function_find_parameter(const ApiFunction *function, const char *name, GError **error)
{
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

static bool set_length(const ApiFunction *function, const char *text, Parameter *parameter,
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
    const Type *pointee = type_pointee(source->type);
    if ((pointee ?: source->type)->real->kind != TYPE_INTEGER)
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
    bool is_numeric = description->constants || description->kind == SHAPE_INTEGER ||
                      description->kind == SHAPE_HEX || description->kind == SHAPE_BOOLEAN;
    return description->direction || description->length || (is_numeric && element == TYPE_INTEGER);
}

static bool can_be_read(const Type *type)
{
    const Type *real = type ? type->real : NULL;
    return real && (real->kind == TYPE_POINTER || real->kind == TYPE_INTEGER ||
                    (real->kind == TYPE_REAL && real->size <= sizeof(double)));
}

bool description_apply(const Description *description, Api *api, const ApiFunction *function,
                       Parameter *parameter, GError **error)
{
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
    *parameter = changed;
    return true;
}
