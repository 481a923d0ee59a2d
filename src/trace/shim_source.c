#include "trace/shim_source.h"

extern const char SHIM_PROLOGUE[];

static bool is_wrapped(const Api *api, const bool *dropped, guint index)
{
    const ApiFunction *function = api->functions->pdata[index];
    return !function->refusal && !dropped[api->constants->len + index];
}

static void append_item_line(GString *out, guint item)
{
    g_string_append_printf(out, "#line %u \"" SHIM_ITEM_FILE "\"\n", item + 1);
}

static void append_own_line(GString *out)
{
    g_string_append(out, "#line 1 \"tare-shim\"\n");
}

// Splitting a value keeps an address from passing for a number.
static void append_facts(GString *out, const Api *api, const bool *dropped)
{
    g_string_append_printf(out,
                           "__attribute__((visibility(\"default\"))) const struct {\n"
                           "char tare_mark[%d]; unsigned tare_items[%u][3];\n"
                           "} tare_facts = {\"" SHIM_FACTS_MARK "\", {\n",
                           SHIM_FACTS_OFFSET, api->constants->len + api->functions->len);
    for (guint i = 0; i < api->constants->len; i++) {
        const char *expression = ((Constant *)api->constants->pdata[i])->expression;
        append_item_line(out, i);
        if (dropped[i])
            g_string_append(out, "{0},\n");
        else
            g_string_append_printf(out,
                                   "{1, (TareValue)(%s) & 0xffffffff, (TareValue)(%s) >> 32},\n",
                                   expression, expression);
    }
    append_own_line(out);
    for (guint i = 0; i < api->functions->len; i++)
        g_string_append(out, is_wrapped(api, dropped, i) ? "{1}," : "{0},");
    g_string_append(out, "}};\n");
}

// Names from the preprocessed text must not be expanded a second time.
static void append_undefinitions(GString *out, const Tokens *tokens)
{
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tokens->tokens->len; i++)
        g_hash_table_add(words, (char *)g_array_index(tokens->tokens, Token, i).text);
    for (guint i = 0; i < tokens->macros->len; i++) {
        const Macro *macro = tokens->macros->pdata[i];
        if (g_hash_table_contains(words, macro->name))
            g_string_append_printf(out, "#undef %s\n", macro->name);
    }
}

// All pointers are passed alike, which spares spelling out their types.
static const char *spelling(const Type *type)
{
    return type_pointee(type) ? "void *" : type_spelling(type);
}

static void append_parameters(GString *out, const ApiFunction *function)
{
    g_string_append(out, function->parameter_count ? "(" : "(void");
    for (unsigned i = 0; i < function->parameter_count; i++)
        g_string_append_printf(out, "%s%s tare_%u", i ? ", " : "",
                               spelling(function->parameters[i].type), i);
    g_string_append_c(out, ')');
}

static void append_store(GString *out, unsigned value, const Type *type, unsigned variable,
                         const char *path)
{
    if (type->real->kind == TYPE_REAL && type->real->size > sizeof(double)) {
        g_string_append_printf(out, " tare_long_real(&tare_values[%u], tare_%u%s%s);", value,
                               variable, *path ? "." : "", path);
        return;
    }
    g_string_append_printf(out, " tare_values[%u] = %s(tare_%u%s%s);", value,
                           type->real->kind == TYPE_REAL ? "tare_real" : "(TareValue)", variable,
                           *path ? "." : "", path);
}

static void append_stores(GString *out, const ApiFunction *function, unsigned position)
{
    const Parameter *parameter = &function->parameters[position];
    if (!parameter->members) {
        append_store(out, parameter->first_value, parameter->type, position, "");
        return;
    }
    // How a wide vector is passed depends on the flags that the library was compiled with.
    g_string_append_printf(out, " _Static_assert(__alignof__(tare_%u) <= 16, \"\");", position);
    for (guint i = 0; i < parameter->members->len; i++) {
        const Member *member = &g_array_index(parameter->members, Member, i);
        append_store(out, parameter->first_value + member->first_value, member->type, position,
                     member->path);
    }
}

// All on one line, so that any error in it is reported for this item.
static void append_wrapper(GString *out, const ApiFunction *function, guint index)
{
    const Parameter *result = function_result(function);
    unsigned count = function->parameter_count;
    bool returns = result->type->real->kind != TYPE_VOID;
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head, "%s tare_wrapper_%u", spelling(result->type), index);
    append_parameters(head, function);

    g_string_append_printf(out,
                           "__attribute__((visibility(\"default\"))) %s __asm__(\"%s\"); %s {"
                           " TareCall tare_call; TareValue tare_values[%u];",
                           head->str, function->symbol, head->str,
                           function->plan.argument_count + function->plan.result_count + 1);
    for (unsigned i = 0; i < count; i++)
        append_stores(out, function, i);
    if (returns)
        g_string_append_printf(out, " %s tare_%u =", spelling(result->type), count);
    g_string_append_printf(out,
                           " ((__typeof__(&tare_wrapper_%u))tare_enter(&tare_call, %u, tare_values,"
                           " __builtin_return_address(0), __builtin_dwarf_cfa()))(",
                           index, index);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(out, "%stare_%u", i ? ", " : "", i);
    g_string_append(out, ");");
    if (returns)
        append_stores(out, function, count);
    g_string_append(out, " tare_leave(&tare_call);");
    if (returns)
        g_string_append_printf(out, " return tare_%u;", count);
    g_string_append(out, " }\n");
}

static void append_variadic_wrapper(GString *out, const ApiFunction *function, guint index)
{
    const char *symbol = function->symbol;
    g_string_append_printf(out,
                           "void tare_wrapper_%u(void) __asm__(\"%s\"); "
                           "__asm__(\".pushsection .text; .globl %s; .type %s, @function; %s: "
                           "endbr64; mov $%u, %%r11d; jmp tare_variadic; .popsection\");\n",
                           index, symbol, symbol, symbol, symbol, index);
}

static void append_table(GString *out, const Api *api, const bool *dropped)
{
    append_own_line(out);
    g_string_append_printf(out, "const unsigned tare_function_count = %u;\n", api->functions->len);
    g_string_append(out, "const TareFunction tare_functions[] = {\n");
    for (guint i = 0; i < api->functions->len; i++) {
        g_autofree char *symbol =
            g_strescape(((ApiFunction *)api->functions->pdata[i])->symbol, NULL);
        if (is_wrapped(api, dropped, i))
            g_string_append_printf(out, "{\"%s\", tare_wrapper_%u},\n", symbol, i);
        else
            g_string_append_printf(out, "{\"%s\", 0},\n", symbol);
    }
    g_string_append(out, "};\n");
}

char *shim_source(const Api *api, const bool *dropped)
{
    GString *out = g_string_new("#pragma pack()\n");
    g_string_append(out, SHIM_PROLOGUE);
    append_facts(out, api, dropped);
    append_undefinitions(out, api->tokens);
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        if (!is_wrapped(api, dropped, i))
            continue;
        append_item_line(out, api->constants->len + i);
        (function->is_variadic ? append_variadic_wrapper : append_wrapper)(out, function, i);
    }
    append_table(out, api, dropped);
    return g_string_free(out, false);
}

char *shim_exports(const Api *api, const bool *dropped)
{
    GString *out = g_string_new("{\nglobal: tare_facts; dlsym; dlclose; mprotect;\n");
    for (guint i = 0; i < api->functions->len; i++)
        if (is_wrapped(api, dropped, i))
            g_string_append_printf(out, "\"%s\";\n",
                                   ((ApiFunction *)api->functions->pdata[i])->symbol);
    g_string_append(out, "local: *;\n};\n");
    return g_string_free(out, false);
}
