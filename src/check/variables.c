#include "check/variables.h"

#include <stdio.h>

struct Variables {
    GHashTable *strings, *numbers; // names to Variable
    GPtrArray *local_strings;      // those that have a value, which the scope's end takes away
    GStringChunk *assigned;
    Variable *line;
    char line_digits[sizeof "18446744073709551615"];
    bool scope_has_ended;
};

static void variable_free(void *variable)
{
    g_free(((Variable *)variable)->name);
    g_free(variable);
}

Variables *variables_new(void)
{
    Variables *variables = g_new0(Variables, 1);
    variables->strings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, variable_free);
    variables->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, variable_free);
    variables->local_strings = g_ptr_array_new();
    variables->assigned = g_string_chunk_new(64);
    variables->line = variables_number(variables, span_of("@LINE"));
    return variables;
}

void variables_free(Variables *variables)
{
    if (!variables)
        return;
    g_hash_table_unref(variables->strings);
    g_hash_table_unref(variables->numbers);
    g_ptr_array_unref(variables->local_strings);
    g_string_chunk_free(variables->assigned);
    g_free(variables);
}

static Variable *find(GHashTable *table, Span name)
{
    g_autofree char *key = span_copy(name);
    return g_hash_table_lookup(table, key);
}

static Variable *find_or_add(GHashTable *table, Span name, Variable fresh)
{
    Variable *variable = find(table, name);
    if (!variable) {
        fresh.name = span_copy(name);
        variable = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_insert(table, variable->name, variable);
    }
    return variable;
}

Variable *variables_string(Variables *variables, Span name)
{
    return find_or_add(variables->strings, name, (Variable){0});
}

Variable *variables_number(Variables *variables, Span name)
{
    Variable fresh = {.radix = 10, .is_numeric = true, .is_declared = true, .format = {'u'}};
    return find_or_add(variables->numbers, name, fresh);
}

bool variables_declare_string(const Variables *variables, Span name)
{
    const Variable *variable = find(variables->strings, name);
    return variable && variable->is_declared;
}

bool variables_declare_number(const Variables *variables, Span name)
{
    return find(variables->numbers, name) != NULL;
}

static bool is_local(const Variable *variable)
{
    return *variable->name != '$';
}

void variables_define_string(Variables *variables, Variable *variable, Span value)
{
    if (!variable->value.start && is_local(variable))
        g_ptr_array_add(variables->local_strings, variable);
    variable->value = value;
}

void variables_assign(Variables *variables, Variable *variable, const char *digits)
{
    variable->value = span_of(g_string_chunk_insert(variables->assigned, digits));
    variable->radix = 10;
}

void variables_set_line(Variables *variables, size_t line)
{
    snprintf(variables->line_digits, sizeof variables->line_digits, "%zu", line);
    variables->line->value = span_of(variables->line_digits);
}

static void undefine_if_local(G_GNUC_UNUSED void *name, void *variable, G_GNUC_UNUSED void *unused)
{
    if (is_local(variable))
        ((Variable *)variable)->value = (Span){0};
}

void variables_end_scope(Variables *variables)
{
    for (guint i = 0; i < variables->local_strings->len; i++)
        ((Variable *)variables->local_strings->pdata[i])->value = (Span){0};
    g_ptr_array_set_size(variables->local_strings, 0);
    // FileCheck 19 undefines numbers at the first label only, and tests pass or fail by that.
    if (!variables->scope_has_ended)
        g_hash_table_foreach(variables->numbers, undefine_if_local, NULL);
    variables->scope_has_ended = true;
}

Span variable_take_name(Span *rest)
{
    Span name = {rest->start, rest->start};
    Span after = *rest;
    if (!span_take(&after, "$"))
        span_take(&after, "@");
    if (is_decimal_digit(span_peek(after)) ||
        span_is_empty(span_take_while(&after, is_identifier_byte)))
        return name;
    *rest = after;
    name.end = after.start;
    return name;
}
