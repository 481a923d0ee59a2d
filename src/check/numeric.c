#include "check/numeric.h"

#include "base/text.h"

enum { MAX_NESTING = 1000, MAX_PRECISION = ARITHMETIC_MAX_BITS };

static const char *const FUNCTION_NAMES[] = {"add", "sub", "mul", "div", "min", "max", NULL};
static const TermKind FUNCTION_TERMS[] = {TERM_ADD,    TERM_SUBTRACT, TERM_MULTIPLY,
                                          TERM_DIVIDE, TERM_MINIMUM,  TERM_MAXIMUM};

typedef struct {
    const Origin *origin;
    Variables *variables;
    size_t line;
    Span rest;
    unsigned depth;
    GArray *terms;
} Parser;

static bool parse_expression(Parser *parser);

void numeric_block_clear(NumericBlock *block)
{
    g_clear_pointer(&block->terms, g_array_unref);
}

static bool add_term(Parser *parser, Term term)
{
    g_array_append_val(parser->terms, term);
    return true;
}

static bool expect(Parser *parser, const char *sign, const char *message)
{
    return span_take(&parser->rest, sign) ||
           reject_at(parser->origin, parser->rest.start, "%s", message);
}

static bool parse_literal(Parser *parser, unsigned radix)
{
    const char *start = parser->rest.start;
    Term term = {TERM_LITERAL, .radix = radix, .is_negative = span_take(&parser->rest, "-")};
    term.digits = integer_take(&parser->rest, &term.radix);
    // FileCheck reads a bare 0x as zero, unless the expression ends there.
    if (span_is_empty(term.digits) && (term.radix == 10 || span_is_empty(parser->rest)))
        return reject_at(parser->origin, start, "expected %s",
                         radix ? "a decimal number" : "a number, a variable or a function call");
    return add_term(parser, term);
}

static bool parse_call(Parser *parser, Span name)
{
    size_t which = 0;
    while (FUNCTION_NAMES[which] && !span_is(name, FUNCTION_NAMES[which]))
        which++;
    if (!FUNCTION_NAMES[which]) {
        g_autofree char *word = span_copy(name);
        g_autofree char *suggestion = text_suggest(word, FUNCTION_NAMES);
        return reject_at(parser->origin, name.start, "there is no function '%s'; %s", word,
                         suggestion);
    }
    return parse_expression(parser) &&
           expect(parser, ",", "expected ',': a function takes two arguments") &&
           parse_expression(parser) &&
           expect(parser, ")", "expected ')': a function takes two arguments") &&
           add_term(parser, (Term){FUNCTION_TERMS[which]});
}

static bool parse_use(Parser *parser, Span name)
{
    if (*name.start == '@' && !span_is(name, "@LINE"))
        return reject_at(parser->origin, name.start, "only @LINE starts with '@'");
    const Variable *variable = variables_number(parser->variables, name);
    if (parser->line && variable->first_line == parser->line)
        return reject_at(parser->origin, name.start,
                         "the numeric variable '%s' is defined on this line, so it cannot be used "
                         "yet; go on with a -SAME directive",
                         variable->name);
    return add_term(parser, (Term){TERM_VARIABLE, variable});
}

static bool parse_operand(Parser *parser)
{
    span_skip_blanks(&parser->rest);
    if (span_take(&parser->rest, "("))
        return parse_expression(parser) && expect(parser, ")", "expected ')'");
    Span name = variable_take_name(&parser->rest);
    if (span_is_empty(name))
        return parse_literal(parser, 0);
    span_skip_blanks(&parser->rest);
    return span_take(&parser->rest, "(") ? parse_call(parser, name) : parse_use(parser, name);
}

static bool take_operator(Span *rest, TermKind *kind)
{
    span_skip_blanks(rest);
    *kind = span_peek(*rest) == '+' ? TERM_ADD : TERM_SUBTRACT;
    return span_take(rest, "+") || span_take(rest, "-");
}

static bool parse_expression(Parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        return reject_at(parser->origin, parser->rest.start,
                         "the expression is nested more than %d deep", MAX_NESTING);
    if (!parse_operand(parser))
        return false;
    for (TermKind kind; take_operator(&parser->rest, &kind);) {
        if (!parse_operand(parser))
            return false;
        add_term(parser, (Term){kind});
    }
    parser->depth--;
    return true;
}

static bool parse_precision(const Origin *origin, Span *text, unsigned *precision)
{
    const char *start = text->start;
    g_autofree char *digits = span_copy(span_take_while(text, is_decimal_digit));
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, MAX_PRECISION, &value, NULL))
        return reject_at(origin, start, "expected a precision from 0 to %d", MAX_PRECISION);
    *precision = value;
    return true;
}

static bool parse_format(const Origin *origin, Span text, NumberFormat *format)
{
    const char *start = text.start;
    bool valid = span_take(&text, "%");
    format->has_prefix = span_take(&text, "#");
    if (span_take(&text, ".") && !parse_precision(origin, &text, &format->precision))
        return false;
    format->conversion = span_peek(text);
    valid = valid && (span_is_empty(text) || span_is(text, "u") || span_is(text, "d") ||
                      span_is(text, "x") || span_is(text, "X"));
    if (!valid)
        return reject_at(origin, start, "expected a format such as %%u, %%d, %%x or %%#.8X");
    if (format->has_prefix && number_format_radix(*format) != 16)
        return reject_at(origin, start, "'#' in a format stands for 0x, so it needs x or X");
    return true;
}

static bool same_format(NumberFormat left, NumberFormat right)
{
    return left.conversion == right.conversion && left.precision == right.precision &&
           left.has_prefix == right.has_prefix;
}

static bool infer_format(const Parser *parser, const char *where, NumberFormat *format)
{
    const Variable *first = NULL;
    for (guint i = 0; i < parser->terms->len; i++) {
        const Variable *variable = g_array_index(parser->terms, Term, i).variable;
        if (first && variable && !same_format(first->format, variable->format))
            return reject_at(
                parser->origin, where,
                "'%s' and '%s' have different formats; choose one, as in [[#%%u, ...]]",
                first->name, variable->name);
        first = first ? first : variable;
    }
    *format = first ? first->format : (NumberFormat){'u', format->precision};
    return true;
}

static bool parse_definition(const Parser *parser, Span text, NumericBlock *block)
{
    const Origin *origin = parser->origin;
    Span name = variable_take_name(&text);
    if (span_is_empty(name) || *name.start == '@' || !span_is_empty(text))
        return reject_at(origin, name.start, "expected the name of a variable to define");
    if (variables_declare_string(parser->variables, name))
        return reject_at(origin, name.start, "'%.*s' is already a string variable",
                         SPAN_ARGUMENTS(name));

    bool is_new = !variables_declare_number(parser->variables, name);
    block->defined = variables_number(parser->variables, name);
    if (is_new) {
        block->defined->format = block->format;
        block->defined->first_line = parser->line;
    }
    return same_format(block->defined->format, block->format) ||
           reject_at(origin, name.start, "'%s' had another format when it first appeared",
                     block->defined->name);
}

static bool parse_constraint(Parser *parser)
{
    parser->rest = span_trim(parser->rest);
    if (span_is_empty(parser->rest))
        return true;
    span_take(&parser->rest, "==");
    if (!parse_expression(parser))
        return false;
    return span_is_empty(parser->rest) ||
           reject_at(
               parser->origin, parser->rest.start,
               "expected '+', '-' or the end; other operations are functions, as in mul(A, 2)");
}

bool numeric_block_parse(NumericBlock *block, const Origin *origin, Variables *variables, Span text,
                         size_t line, const char *after_name)
{
    *block = (NumericBlock){.terms = g_array_new(false, false, sizeof(Term))};
    const char *comma = span_find(text, ",");
    if (comma < span_find(text, "(")) {
        if (!parse_format(origin, span_trim((Span){text.start, comma}), &block->format))
            return false;
        text.start = comma + 1;
    }

    const char *name_end = span_find(text, after_name);
    bool defines = name_end < text.end;
    Span expression = {defines ? name_end + 1 : text.start, text.end};
    Parser parser = {origin, variables, line, expression, .terms = block->terms};
    return parse_constraint(&parser) &&
           (block->format.conversion || infer_format(&parser, expression.start, &block->format)) &&
           (!defines || parse_definition(&parser, span_trim((Span){text.start, name_end}), block));
}

bool numeric_block_parse_line(NumericBlock *block, const Origin *origin, Variables *variables,
                              Span text)
{
    *block = (NumericBlock){{'u'}, .terms = g_array_new(false, false, sizeof(Term))};
    Parser parser = {origin, variables, .rest = text, .terms = block->terms};
    if (!parse_use(&parser, variable_take_name(&parser.rest)))
        return false;
    TermKind kind;
    if (take_operator(&parser.rest, &kind)) {
        if (!parse_literal(&parser, 10))
            return false;
        add_term(&parser, (Term){kind});
    }
    return span_is_empty(parser.rest) ||
           reject_at(origin, parser.rest.start,
                     "this form takes one offset, as in [[@LINE+1]]; [[#@LINE ...]] takes more");
}

char *number_format_regex(NumberFormat format)
{
    const char *lead = format.conversion == 'd' ? "-?" : format.has_prefix ? "0x" : "";
    const char *letters = format.conversion == 'x' ? "a-f" : format.conversion == 'X' ? "A-F" : "";
    if (format.precision == 0)
        return g_strdup_printf("%s[0-9%s]+", lead, letters);
    return g_strdup_printf("%s([1-9%s][0-9%s]*)?[0-9%s]{%u}", lead, letters, letters, letters,
                           format.precision);
}

void number_capture(Variable *variable, Span text)
{
    if (variable->format.has_prefix)
        span_take(&text, "0x");
    const char *start = text.start;
    span_take(&text, "-");
    variable->radix = number_format_radix(variable->format);
    variable->value = (Span){start, integer_take(&text, &variable->radix).end};
}
