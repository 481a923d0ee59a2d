#include "check/search.h"

#include "base/error.h"

void pattern_release(Pattern *pattern)
{
    g_clear_pointer(&pattern->compiled, regex_free);
    if (pattern->compiled_source)
        g_string_free(g_steal_pointer(&pattern->compiled_source), true);
}

static bool append_value(GString *source, Substitution *substitution, GError **error)
{
    g_clear_pointer(&substitution->quoted_value, g_free);
    g_autofree char *number = NULL;
    Span value;
    if (substitution->string) {
        value = substitution->string->value;
        if (!value.start)
            return fail(error, TARE_ERROR_BAD_DATA, "undefined variable: %s",
                        substitution->string->name);
    } else {
        number =
            arithmetic_evaluate(substitution->number.terms, substitution->number.format, error);
        if (!number)
            return false;
        value = span_of(number);
    }
    regex_append_escaped(source, value);
    substitution->quoted_value = message_quote(value);
    return true;
}

static GString *substitute(Pattern *pattern, GError **error)
{
    if (pattern->substitutions->len > 0 && pattern->directive.line)
        variables_set_line(pattern->variables, pattern->directive.line);
    const GString *regex = pattern->regex;
    g_autoptr(GString) source = g_string_sized_new(regex->len);
    size_t copied = 0;
    for (guint i = 0; i < pattern->substitutions->len; i++) {
        Substitution *substitution = &g_array_index(pattern->substitutions, Substitution, i);
        g_string_append_len(source, regex->str + copied, substitution->offset - copied);
        copied = substitution->offset;
        if (!append_value(source, substitution, error))
            return NULL;
    }
    g_string_append_len(source, regex->str + copied, regex->len - copied);
    return g_steal_pointer(&source);
}

// Valid parts can add up to an invalid regex, such as an empty one. As in FileCheck, that is no
// error but matches nothing, and it leaves `compiled` NULL.
static bool prepare(Pattern *pattern, GError **error)
{
    if (pattern->compiled && pattern->substitutions->len == 0)
        return true;
    GString *source = substitute(pattern, error);
    if (!source)
        return false;
    if (pattern->compiled && g_string_equal(source, pattern->compiled_source)) {
        g_string_free(source, true);
        return true;
    }

    pattern_release(pattern);
    pattern->compiled_source = source;
    g_autoptr(GError) cause = NULL;
    pattern->compiled =
        regex_new((Span){source->str, source->str + source->len}, pattern->ignore_case, &cause);
    if (!g_error_matches(cause, TARE_ERROR, TARE_ERROR_UNSUPPORTED))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static void define_variables(Pattern *pattern)
{
    for (guint i = 0; i < pattern->captures->len; i++) {
        Capture capture = g_array_index(pattern->captures, Capture, i);
        Span text = regex_group(pattern->compiled, capture.group);
        if (capture.variable->is_numeric)
            number_capture(capture.variable, text);
        else
            variables_define_string(pattern->variables, capture.variable, text);
    }
}

static SearchOutcome search_fixed_text(const Pattern *pattern, Span text, LiteralIndex *index,
                                       Span *match)
{
    const char *found = span_is_empty(pattern->text)
                            ? NULL
                            : literal_find(pattern->text, text, pattern->ignore_case, index);
    if (!found)
        return SEARCH_ABSENT;
    *match = (Span){found, found + span_length(pattern->text)};
    return SEARCH_FOUND;
}

SearchOutcome pattern_search(Pattern *pattern, Span text, LiteralIndex *index, Span *match,
                             GError **error)
{
    if (!pattern->regex)
        return search_fixed_text(pattern, text, index, match);
    if (!prepare(pattern, error))
        return SEARCH_IMPOSSIBLE;
    SearchOutcome outcome = pattern->compiled
                                ? regex_search(pattern->compiled, text, index, match, error)
                                : SEARCH_ABSENT;
    if (outcome != SEARCH_FOUND)
        return outcome;
    define_variables(pattern);
    // The newline before an empty line is not part of it.
    if (pattern->directive.kind == DIRECTIVE_EMPTY)
        match->start++;
    return SEARCH_FOUND;
}

GArray *pattern_literals(Pattern *pattern)
{
    if (pattern->regex && prepare(pattern, NULL) && pattern->compiled)
        return g_array_copy((GArray *)regex_literals(pattern->compiled));
    GArray *literals = g_array_new(false, false, sizeof(Span));
    if (!pattern->regex && !span_is_empty(pattern->text))
        g_array_append_val(literals, pattern->text);
    return literals;
}

static bool may_use_own_capture(const Pattern *pattern)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL); // NULL stands for any number
    for (guint i = 0; i < pattern->substitutions->len; i++)
        g_hash_table_add(used,
                         (void *)g_array_index(pattern->substitutions, Substitution, i).string);
    for (guint i = 0; i < pattern->captures->len; i++) {
        const Variable *variable = g_array_index(pattern->captures, Capture, i).variable;
        if (g_hash_table_contains(used, variable->is_numeric ? NULL : variable))
            return true;
    }
    return false;
}

GBytes *pattern_identity(Pattern *pattern)
{
    if (!pattern->regex) {
        GString *text = g_string_new("*"); // no regex starts so
        return g_string_free_to_bytes(
            g_string_append_len(text, pattern->text.start, span_length(pattern->text)));
    }
    if (may_use_own_capture(pattern) || !prepare(pattern, NULL))
        return NULL;
    return g_bytes_new(pattern->compiled_source->str, pattern->compiled_source->len);
}
