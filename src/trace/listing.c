#include "trace/listing.h"

#include "trace/form.h"

static const char *const KINDS[] = {
    [SHAPE_VOID] = "void",     [SHAPE_INTEGER] = "number",   [SHAPE_HEX] = "hex",
    [SHAPE_OCTAL] = "octal",   [SHAPE_BOOLEAN] = "boolean",  [SHAPE_CHARACTER] = "number",
    [SHAPE_REAL] = "number",   [SHAPE_HANDLE] = "handle",    [SHAPE_BUFFER] = "buffer",
    [SHAPE_STRING] = "string", [SHAPE_BYTES] = "bytes",      [SHAPE_DATA] = "data",
    [SHAPE_UTF16] = "utf16",   [SHAPE_UTF16_BE] = "utf16be", [SHAPE_UNTYPED] = "untyped",
    [SHAPE_STRUCT] = "struct",
};

static void append_shape(GString *out, const Shape *shape)
{
    const ConstantSet *set = shape->constants;
    if (shape->kind == SHAPE_HANDLE && shape->life)
        g_string_append(out, shape->life == LIFE_BEGINS ? "new " : "released ");
    g_string_append(out, shape->is_timed ? "timed " : "");
    if (shape->secrecy)
        g_string_append(out, shape->secrecy == SECRECY_WHOLE ? "secret " : "redacted ");
    if (set && set->members->len)
        g_string_append_printf(out, "%s like %s", set->style == SET_FLAGS ? "flags" : "enum",
                               ((Constant *)set->members->pdata[0])->expression);
    else if (shape->kind == SHAPE_HANDLE)
        g_string_append_printf(out, "handle %s", shape->handle);
    else
        g_string_append(out, KINDS[shape->kind]);
}

static void append_form(GString *out, const Form *form)
{
    static const char *const WORDS[] = {[STEP_LIST] = "list of ",
                                        [STEP_CHAIN] = "chain",
                                        [STEP_STRUCT] = "struct",
                                        [STEP_PAIR] = "pairs",
                                        [STEP_PRINTF] = "printf"};
    StepKind kind = form->step.kind;
    g_string_append(out, form->step.is_output ? "out " : "");
    g_string_append(out, WORDS[kind] ?: "");
    if (kind == STEP_NUMBER || kind == STEP_TEXT)
        append_shape(out, &form->shape);
    else if (kind == STEP_CHOICE)
        g_string_append_printf(out, "choice %s", form->name);
    else if (kind == STEP_ARGUMENTS && form->parts)
        append_form(out, form->parts->pdata[0]);
    else if (kind == STEP_POINTER || kind == STEP_LIST || kind == STEP_MEMBER)
        append_form(out, form->inner);
}

static void append_description(GString *out, const ApiFunction *function,
                               const Parameter *parameter)
{
    if (parameter->form) {
        append_form(out, parameter->form);
        return;
    }
    if (parameter->is_output || parameter->is_indirect)
        g_string_append(out, parameter->is_output ? "out " : "in ");
    append_shape(out, &parameter->shape);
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
    g_string_append(out, function->is_variadic && function->parameter_count ? ", ..." : "");
    if (function->variadic.form)
        append_form(g_string_append(out, ": "), function->variadic.form);
    g_string_append_c(out, ')');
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
