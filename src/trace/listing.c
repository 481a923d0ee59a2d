#include "trace/listing.h"

static const char *const KINDS[] = {
    [SHAPE_VOID] = "void",       [SHAPE_INTEGER] = "number",   [SHAPE_HEX] = "hex",
    [SHAPE_BOOLEAN] = "boolean", [SHAPE_CHARACTER] = "number", [SHAPE_REAL] = "number",
    [SHAPE_HANDLE] = "handle",   [SHAPE_BUFFER] = "buffer",    [SHAPE_STRING] = "string",
    [SHAPE_BYTES] = "bytes",     [SHAPE_STRUCT] = "struct",
};

static void append_description(GString *out, const ApiFunction *function,
                               const Parameter *parameter)
{
    const Shape *shape = &parameter->shape;
    const ConstantSet *set = shape->constants;
    if (parameter->is_output || parameter->is_indirect)
        g_string_append(out, parameter->is_output ? "out " : "in ");
    if (shape->kind == SHAPE_HANDLE && shape->life)
        g_string_append(out, shape->life == LIFE_BEGINS ? "new " : "released ");
    if (set && set->members->len)
        g_string_append_printf(out, "%s like %s", set->style == SET_FLAGS ? "flags" : "enum",
                               ((Constant *)set->members->pdata[0])->expression);
    else if (shape->kind == SHAPE_HANDLE)
        g_string_append_printf(out, "handle %s", shape->handle);
    else
        g_string_append(out, KINDS[shape->kind]);
    if (parameter->length_kind == LENGTH_FIXED)
        g_string_append_printf(out, "(%u)", parameter->length);
    else if (parameter->length_kind != LENGTH_NONE)
        g_string_append_printf(out, "(%s)", function->parameters[parameter->length].name);
}

static void append_function(GString *out, const ApiFunction *function)
{
    g_string_append_printf(out, "%s(", function->name);
    for (unsigned i = 0; i < function->parameter_count; i++) {
        g_string_append_printf(out, "%s%s: ", i ? ", " : "", function->parameters[i].name);
        append_description(out, function, &function->parameters[i]);
    }
    g_string_append(out, function->is_variadic && function->parameter_count ? ", ...)" : ")");
    if (function_result(function)->shape.kind != SHAPE_VOID)
        append_description(g_string_append(out, " = "), function, function_result(function));
    g_string_append_c(out, '\n');
}

void listing_append(const Api *api, GString *out)
{
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        if (function->plan.is_wanted && function->refusal)
            g_string_append_printf(out, "%s: not wrapped (%s)\n", function->name,
                                   function->refusal);
        else if (function->plan.is_wanted)
            append_function(out, function);
    }
}
