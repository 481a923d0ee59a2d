// What the header alone says about values that take a Form to show.
//
// A pointer to a struct is either a description that the program fills in, whose members are of
// interest, or an object, whose identity is. It is taken for an object if the library gives such
// pointers out or has a function that releases them.
#include "trace/form.h"
#include "trace/infer.h"

#include <string.h>

static const Type *struct_behind(const Type *type)
{
    const Type *pointee = type_pointee(type);
    return pointee && pointee->real->kind == TYPE_STRUCT && pointee->real->fields ? pointee : NULL;
}

// Returns whether the function has anything that the rest of this file looks for.
static bool find_objects(GHashTable *objects, GHashTable *taken, const ApiFunction *function)
{
    bool is_of_interest = function->is_variadic;
    for (unsigned i = 0; i <= function->parameter_count; i++) {
        const Parameter *parameter = &function->parameters[i];
        const Type *pointee = type_pointee(parameter->type);
        const Type *given = pointee && parameter->is_output ? struct_behind(pointee) : NULL;
        const Type *record = struct_behind(parameter->type);
        bool is_result = i == function->parameter_count;
        if (given)
            g_hash_table_add(objects, (void *)given->real);
        if (record && !record->is_const && (is_result || parameter->shape.life == LIFE_MAY_END))
            g_hash_table_add(objects, (void *)record->real);
        if (record && !is_result)
            g_hash_table_add(taken, (void *)record->real);
        is_of_interest |= record || type_is_argument_list(parameter->type) ||
                          (pointee && pointee->real->kind == TYPE_REAL) ||
                          (parameter->shape.kind == SHAPE_STRING &&
                           infer_secrecy(parameter->name, parameter->type));
    }
    return is_of_interest;
}

bool infer_shows_members(const Api *api, const Type *pointer)
{
    const Type *record = struct_behind(pointer);
    return record && !infer_find_mapped(api, pointer) &&
           !g_hash_table_contains(api->forms->handles, record->real) &&
           !type_is_called(record, "FILE") && (record->is_const || record->real->file->is_own);
}

bool infer_is_chain(const Type *record)
{
    const Field *link = struct_find_link(record);
    return link && name_has_word(link->name, (const char *[]){"next", "link", "succ", NULL});
}

Secrecy infer_secrecy(const char *name, const Type *type)
{
    static const char *const ENDINGS[] = {"password",    "passwd",     "passphrase", "secret",
                                          "api_key",     "apikey",     "bearer",     "access_token",
                                          "accesstoken", "auth_token", "authtoken",  NULL};
    const Type *pointee = type_pointee(type);
    size_t length = strlen(name);
    for (const char *const *ending = ENDINGS; pointee && pointee->real->is_character && *ending;
         ending++)
        if (length >= strlen(*ending) &&
            !g_ascii_strcasecmp(name + length - strlen(*ending), *ending))
            return SECRECY_WHOLE;
    return SECRECY_NONE;
}

// A count comes just before or just after its array.
static const char *find_count(const ApiFunction *function, unsigned position)
{
    const char *const words[] = {"count", "num", "cnt", "nmemb", "nitems", NULL};
    const char *array = function->parameters[position].name;
    for (int step = 1; step >= -1; step -= 2) {
        unsigned other = position + step;
        const Parameter *count =
            other < function->parameter_count ? &function->parameters[other] : NULL;
        if (count && count->type->real->kind == TYPE_INTEGER && g_str_has_suffix(array, "s") &&
            (name_has_word(count->name, words) || g_str_equal(count->name, "n") ||
             g_str_has_prefix(count->name, "n_")))
            return count->name;
    }
    return NULL;
}

static void infer_parameter(Api *api, ApiFunction *function, unsigned position)
{
    Parameter *parameter = &function->parameters[position];
    const Type *pointee = type_pointee(parameter->type);
    bool is_result = position == function->parameter_count;
    if (!pointee)
        return;
    if (parameter->shape.kind == SHAPE_STRING && infer_secrecy(parameter->name, parameter->type)) {
        parameter->shape.secrecy = SECRECY_WHOLE;
        api->has_secrets = true;
    }
    Description description = {0};
    if (pointee->is_const && infer_shows_members(api, parameter->type)) {
        description.length = is_result ? NULL : find_count(function, position);
        description.reading =
            infer_is_chain(pointee) && !description.length ? READ_CHAIN : READ_STRUCT;
    } else if (pointee->real->kind == TYPE_REAL && pointee->real->size > sizeof(double) &&
               !pointee->is_const && !is_result) {
        description.direction = DIRECTION_OUT;
    }
    if (description.reading || description.direction)
        description_apply(&description, api, function, parameter, NULL);
}

static void infer_printf(Api *api, ApiFunction *function)
{
    unsigned count = function->parameter_count;
    bool takes_list = count && type_is_argument_list(function->parameters[count - 1].type);
    if (!takes_list && !function->is_variadic)
        return;
    unsigned position = function->format_position ?: count - takes_list;
    if (!position || position > count)
        return;
    const Parameter *format = &function->parameters[position - 1];
    bool is_called_so = name_has_word(format->name, (const char *[]){"format", "fmt", NULL}) &&
                        !strstr(function->name, "scan");
    if (format->shape.kind != SHAPE_STRING ||
        !(function->format_position || is_called_so || strstr(function->name, "printf")))
        return;
    Description description = {.reading = READ_PRINTF, .length = format->name};
    description_apply(&description, api, function,
                      takes_list ? &function->parameters[count - 1] : &function->variadic, NULL);
}

void infer_forms(Api *api)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (guint i = 0; i < api->functions->len; i++) {
        ApiFunction *function = api->functions->pdata[i];
        if (!function->refusal && find_objects(api->forms->handles, taken, function))
            g_ptr_array_add(functions, function);
    }
    for (guint i = 0; i < functions->len; i++) {
        const Type *returned = struct_behind(function_result(functions->pdata[i])->type);
        if (returned && g_hash_table_contains(taken, returned->real))
            g_hash_table_add(api->forms->handles, (void *)returned->real);
    }
    for (guint i = 0; i < functions->len; i++) {
        ApiFunction *function = functions->pdata[i];
        for (unsigned j = 0; j <= function->parameter_count; j++)
            infer_parameter(api, function, j);
        infer_printf(api, function);
    }
}
