#include "check/pattern.h"

#include "check/regex/syntax.h"

enum { MAX_REGEX_BYTES = 4 << 20 };

typedef struct {
    Pattern *pattern;
    const Origin *origin;
    Span rest;
    unsigned group_count;
} Parser;

Pattern *pattern_new(Origin origin, const Directive *directive, Variables *variables)
{
    Pattern *pattern = g_new0(Pattern, 1);
    pattern->origin = origin;
    pattern->directive = *directive;
    pattern->variables = variables;
    return pattern;
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    if (pattern->regex) {
        g_string_free(pattern->regex, true);
        g_array_unref(pattern->substitutions);
        g_array_unref(pattern->captures);
    }
    regex_free(pattern->compiled);
    if (pattern->compiled_source)
        g_string_free(pattern->compiled_source, true);
    g_free(pattern);
}

static void clear_substitution(void *data)
{
    Substitution *substitution = data;
    numeric_block_clear(&substitution->number);
    g_free(substitution->quoted_value);
}

static void start_regex(Pattern *pattern, const char *beginning)
{
    pattern->regex = g_string_new(beginning);
    pattern->substitutions = g_array_new(false, false, sizeof(Substitution));
    g_array_set_clear_func(pattern->substitutions, clear_substitution);
    pattern->captures = g_array_new(false, false, sizeof(Capture));
}

static bool append_regex(Parser *parser, Span regex, const char *where)
{
    g_autoptr(GError) error = NULL;
    unsigned groups = 0;
    if (!regex_count_groups(regex, &groups, &error))
        return reject_at(parser->origin, where, "invalid regex: %s", error->message);
    g_string_append_len(parser->pattern->regex, regex.start, span_length(regex));
    parser->group_count += groups;
    return true;
}

// `variable` is NULL for a group that only holds alternatives together.
static void open_group(Parser *parser, Variable *variable)
{
    Capture capture = {variable, ++parser->group_count};
    g_string_append_c(parser->pattern->regex, '(');
    if (variable)
        g_array_append_val(parser->pattern->captures, capture);
}

static bool close_group(Parser *parser)
{
    g_string_append_c(parser->pattern->regex, ')');
    return true;
}

static void add_substitution(Parser *parser, Substitution substitution)
{
    substitution.offset = parser->pattern->regex->len;
    g_array_append_val(parser->pattern->substitutions, substitution);
}

static bool parse_regex_block(Parser *parser, const char *last_bar)
{
    const char *opener = parser->rest.start;
    Span regex = {opener + 2, span_find(parser->rest, "}}")};
    if (regex.end == parser->rest.end)
        return reject_at(parser->origin, opener, "'{{' has no '}}'; {{[{][{]}} is a plain '{{'");
    parser->rest.start = regex.end + 2;
    // A back-reference counts this group, so it must be there exactly when FileCheck's is.
    if (!last_bar || last_bar < opener)
        return append_regex(parser, regex, regex.start);
    open_group(parser, NULL);
    return append_regex(parser, regex, regex.start) && close_group(parser);
}

// Takes the block's terms.
static bool add_number(Parser *parser, Span text, NumericBlock *block)
{
    if (block->defined)
        open_group(parser, block->defined);
    if (block->terms->len > 0) {
        add_substitution(parser, (Substitution){text, .number = *block});
        block->terms = NULL;
    } else {
        g_autofree char *any_number = number_format_regex(block->format);
        if (block->format.precision > REGEX_MAX_REPEAT)
            return reject_at(parser->origin, text.start,
                             "without an expression, the precision is at most %d",
                             REGEX_MAX_REPEAT);
        append_regex(parser, span_of(any_number), text.start);
    }
    return !block->defined || close_group(parser);
}

static bool define_string(Parser *parser, Span name, Span regex)
{
    Variables *variables = parser->pattern->variables;
    if (variables_declare_number(variables, name))
        return reject_at(parser->origin, name.start, "'%.*s' is already a numeric variable",
                         SPAN_ARGUMENTS(name));
    Variable *variable = variables_string(variables, name);
    variable->is_declared = true;
    open_group(parser, variable);
    return (span_is_empty(regex) || append_regex(parser, regex, regex.start)) &&
           close_group(parser);
}

static bool use_string(Parser *parser, Span name)
{
    Pattern *pattern = parser->pattern;
    const Variable *variable = variables_string(pattern->variables, name);
    for (guint i = pattern->captures->len; i-- > 0;) {
        Capture capture = g_array_index(pattern->captures, Capture, i);
        if (capture.variable != variable)
            continue;
        if (capture.group > REGEX_MAX_REFERENCE)
            return reject_at(parser->origin, name.start,
                             "only a line's first %d groups and definitions can be used on that "
                             "line; go on with a -SAME directive",
                             REGEX_MAX_REFERENCE);
        g_string_append_printf(pattern->regex, "\\%u", capture.group);
        return true;
    }
    add_substitution(parser, (Substitution){name, .string = variable});
    return true;
}

static bool parse_variable_block(Parser *parser, Span text)
{
    Pattern *pattern = parser->pattern;
    g_auto(NumericBlock) block = {0};
    if (span_take(&text, "#"))
        return numeric_block_parse(&block, parser->origin, pattern->variables, text,
                                   pattern->directive.line, ":") &&
               add_number(parser, text, &block);

    Span rest = text;
    Span name = variable_take_name(&rest);
    if (span_is_empty(name))
        return reject_at(parser->origin, text.start,
                         "expected a variable's name after '[['; {{\\[\\[}} is a plain '[['");
    if (*name.start == '@') {
        if (span_contains(text, " ") || span_contains(text, "\t"))
            return reject_at(parser->origin, text.start, "blanks need the form [[#@LINE + 1]]");
        return numeric_block_parse_line(&block, parser->origin, pattern->variables, text) &&
               add_number(parser, text, &block);
    }
    if (span_take(&rest, ":"))
        return define_string(parser, name, rest);
    if (!span_is_empty(rest))
        return reject_at(parser->origin, rest.start,
                         "expected ':' or ']]' after the name; an expression starts with '[[#'");
    return use_string(parser, name);
}

const char *pattern_block_end(Span text)
{
    for (size_t depth = 0; !span_is_empty(text); text.start++) {
        if (*text.start == '\\' && span_length(text) > 1)
            text.start++;
        else if (*text.start == '[')
            depth++;
        else if (*text.start == ']' && depth-- == 0)
            break;
    }
    return text.start;
}

static PatternSyntax parse_brackets(Parser *parser)
{
    const char *opener = parser->rest.start;
    parser->rest.start += 2;
    Span text = {parser->rest.start, pattern_block_end(parser->rest)};
    parser->rest.start = text.end;
    if (span_take(&parser->rest, "]]"))
        return parse_variable_block(parser, text) ? PATTERN_VALID : PATTERN_INVALID;
    if (span_is_empty(parser->rest)) {
        reject_at(parser->origin, opener, "'[[' has no ']]'; {{\\[\\[}} is a plain '[['");
        return PATTERN_INVALID;
    }
    reject_at(parser->origin, text.end, "this ']' closes nothing; \\] is a plain one");
    return PATTERN_STRAY_BRACKET;
}

static PatternSyntax parse_parts(Parser *parser)
{
    Span *rest = &parser->rest;
    const char *last_bar = memrchr(rest->start, '|', span_length(*rest));
    PatternSyntax syntax = PATTERN_VALID;
    while (syntax == PATTERN_VALID && !span_is_empty(*rest)) {
        if (span_starts_with(*rest, "{{")) {
            syntax = parse_regex_block(parser, last_bar) ? PATTERN_VALID : PATTERN_INVALID;
        } else if (span_starts_with(*rest, "[[") && !span_starts_with(*rest, "[[[")) {
            syntax = parse_brackets(parser);
        } else {
            regex_append_escaped(parser->pattern->regex, (Span){rest->start, rest->start + 1});
            rest->start++;
        }
    }
    return syntax;
}

static bool check_emptiness(const Pattern *pattern)
{
    const Directive *directive = &pattern->directive;
    bool takes_none = directive->kind == DIRECTIVE_EMPTY;
    if (span_is_empty(pattern->text) == takes_none)
        return true;
    if (takes_none)
        return reject_at(&pattern->origin, pattern->text.start,
                         "%.*s: takes no pattern, and needs a newline after it",
                         SPAN_ARGUMENTS(directive->name));
    return reject_at(&pattern->origin, pattern->text.start, "%.*s: has no pattern",
                     SPAN_ARGUMENTS(directive->name));
}

PatternSyntax pattern_parse(Pattern *pattern, const CheckOptions *options)
{
    const Directive *directive = &pattern->directive;
    pattern->ignore_case = options->ignore_case;
    pattern->text = directive->pattern;
    if (!options->strict_whitespace || !options->match_full_lines)
        pattern->text = directive->line ? span_trim(pattern->text) : span_trim_end(pattern->text);
    if (!check_emptiness(pattern))
        return PATTERN_INVALID;
    if (directive->kind == DIRECTIVE_EMPTY) {
        start_regex(pattern, "\n$");
        return PATTERN_VALID;
    }

    bool whole_line = options->match_full_lines && directive->kind != DIRECTIVE_NOT;
    bool has_blocks = span_contains(pattern->text, "{{") || span_contains(pattern->text, "[[");
    if (directive->is_literal || (!whole_line && !has_blocks))
        return PATTERN_VALID;
    if (span_length(pattern->text) > MAX_REGEX_BYTES) {
        reject_at(&pattern->origin, pattern->text.start,
                  "the pattern is longer than the limit of %d MiB; go on with a -SAME directive",
                  MAX_REGEX_BYTES >> 20);
        return PATTERN_INVALID;
    }
    start_regex(pattern, !whole_line ? "" : options->strict_whitespace ? "^" : "^ *");
    Parser parser = {pattern, &pattern->origin, pattern->text};
    PatternSyntax syntax = parse_parts(&parser);
    if (whole_line)
        g_string_append(pattern->regex, options->strict_whitespace ? "$" : " *$");
    return syntax;
}

bool pattern_has_variables(const Pattern *pattern)
{
    if (!pattern->regex)
        return false;
    for (guint i = 0; i < pattern->captures->len; i++) {
        if (!g_array_index(pattern->captures, Capture, i).variable->is_numeric)
            return true;
    }
    return pattern->substitutions->len > 0;
}
