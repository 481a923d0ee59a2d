#include "check/directive.h"

#include "base/error.h"

#include <stdint.h>

const char *const DIRECTIVE_SUFFIXES[] = {
    [DIRECTIVE_PLAIN] = "",       [DIRECTIVE_NEXT] = "-NEXT",    [DIRECTIVE_SAME] = "-SAME",
    [DIRECTIVE_EMPTY] = "-EMPTY", [DIRECTIVE_NOT] = "-NOT",      [DIRECTIVE_DAG] = "-DAG",
    [DIRECTIVE_LABEL] = "-LABEL", [DIRECTIVE_COUNT] = "-COUNT-",
};

static const char *const NEGATED_SUFFIXES[] = {
    "DAG-NOT:",  "NOT-DAG:",  "NEXT-NOT:",  "NOT-NEXT:",
    "SAME-NOT:", "NOT-SAME:", "EMPTY-NOT:", "NOT-EMPTY:",
};

static void clear_prefix(void *prefix)
{
    g_free(((Prefix *)prefix)->text);
}

void prefixes_add(GArray *prefixes, Span text, bool is_comment, bool is_active)
{
    g_array_append_vals(prefixes, &(Prefix){span_copy(text), is_comment, is_active}, 1);
}

GArray *prefixes_new(const CheckOptions *options)
{
    GArray *prefixes = g_array_new(false, false, sizeof(Prefix));
    g_array_set_clear_func(prefixes, clear_prefix);
    for (guint i = 0; i < options->prefixes->len; i++)
        prefixes_add(prefixes, span_of(options->prefixes->pdata[i]), false, true);
    if (options->prefixes->len == 0)
        prefixes_add(prefixes, span_of(DEFAULT_PREFIX), false, true);
    for (guint i = 0; i < options->comment_prefixes->len; i++)
        prefixes_add(prefixes, span_of(options->comment_prefixes->pdata[i]), true, true);
    if (options->comment_prefixes->len == 0) {
        prefixes_add(prefixes, span_of("COM"), true, true);
        prefixes_add(prefixes, span_of("RUN"), true, true);
    }
    return prefixes;
}

Prefix *prefixes_find(const GArray *prefixes, Span text)
{
    for (guint i = 0; i < prefixes->len; i++) {
        if (span_is(text, g_array_index(prefixes, Prefix, i).text))
            return &g_array_index(prefixes, Prefix, i);
    }
    return NULL;
}

bool prefixes_validate(const GArray *prefixes, GError **error)
{
    for (guint i = 0; i < prefixes->len; i++) {
        const Prefix *prefix = &g_array_index(prefixes, Prefix, i);
        const char *kind = prefix->is_comment ? "comment" : "check";
        Span rest = span_of(prefix->text);
        if (span_is_empty(rest))
            return fail(error, TARE_ERROR_USAGE, "a %s prefix is empty", kind);
        if (prefixes_find(prefixes, rest) != prefix)
            return fail(error, TARE_ERROR_USAGE,
                        "'%s' is given twice among the check and comment prefixes", prefix->text);
        span_take_while(&rest, is_prefix_byte);
        if (!span_is_empty(rest))
            return fail(error, TARE_ERROR_USAGE,
                        "the %s prefix '%s' may hold only letters, digits, '-' and '_'%s", kind,
                        prefix->text,
                        *rest.start == ',' ? "; a list goes after --check-prefixes" : "");
    }
    return true;
}

DirectiveScanner directive_scanner(const GArray *prefixes, Span text)
{
    DirectiveScanner scanner = {.prefixes = prefixes, .rest = text, .line = 1};
    for (guint i = 0; i < prefixes->len; i++)
        scanner.starts_prefix[(uint8_t)g_array_index(prefixes, Prefix, i).text[0]] = true;
    return scanner;
}

static const Prefix *longest_prefix_of(const GArray *prefixes, Span word)
{
    const Prefix *longest = NULL;
    for (guint i = 0; i < prefixes->len; i++) {
        const Prefix *prefix = &g_array_index(prefixes, Prefix, i);
        if (span_starts_with(word, prefix->text) &&
            (!longest || strlen(prefix->text) > strlen(longest->text)))
            longest = prefix;
    }
    return longest;
}

static bool is_white_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_within_line(char byte)
{
    return byte != '\n' && byte != '\r';
}

static bool take_modifiers_and_colon(Span *rest, Directive *directive)
{
    if (!span_take(rest, "{"))
        return span_take(rest, ":");
    do {
        span_take_while(rest, is_white_space);
        if (!span_take(rest, "LITERAL"))
            return false;
        span_take_while(rest, is_white_space);
    } while (span_take(rest, ","));
    directive->is_literal = true;
    return span_take(rest, "}:");
}

static bool mark_malformed(Directive *directive, const char *fault)
{
    directive->kind = DIRECTIVE_MALFORMED;
    directive->fault = fault;
    return true;
}

static bool take_count(Span *rest, Directive *directive)
{
    uint64_t count = 0;
    while (is_decimal_digit(span_peek(*rest)) && count <= INT32_MAX)
        count = count * 10 + (*rest->start++ - '0');
    directive->count = count;
    return count >= 1 && count <= INT32_MAX && (span_peek(*rest) == ':' || span_peek(*rest) == '{');
}

// `rest` starts after the hyphen.
static bool take_suffix(Span *rest, Directive *directive)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NEGATED_SUFFIXES); i++) {
        if (span_take(rest, NEGATED_SUFFIXES[i]))
            return mark_malformed(directive, "-NOT cannot be combined with another suffix");
    }
    for (DirectiveKind kind = DIRECTIVE_NEXT; kind <= DIRECTIVE_COUNT; kind++) {
        if (!span_take(rest, DIRECTIVE_SUFFIXES[kind] + 1))
            continue;
        if (kind == DIRECTIVE_COUNT && !take_count(rest, directive))
            return mark_malformed(directive, "-COUNT- takes a positive number and then a colon");
        directive->kind = kind;
        return take_modifiers_and_colon(rest, directive);
    }
    return false;
}

// `rest` starts after the prefix. False if this is ordinary text.
static bool take_directive(Span *rest, Directive *directive)
{
    if (directive->prefix->is_comment) {
        directive->kind = DIRECTIVE_COMMENT;
        return span_take(rest, ":");
    }
    if (span_take(rest, "-"))
        return take_suffix(rest, directive);
    if (span_take(rest, "_"))
        return take_suffix(rest, directive) && mark_malformed(directive, NULL);
    return take_modifiers_and_colon(rest, directive);
}

bool directive_scan(DirectiveScanner *scanner, Directive *directive)
{
    Span *rest = &scanner->rest;
    while (!span_is_empty(*rest)) {
        Span word = span_take_while(rest, is_prefix_byte);
        if (span_is_empty(word)) {
            scanner->line += *rest->start++ == '\n';
            continue;
        }
        const Prefix *prefix = scanner->starts_prefix[(uint8_t)*word.start]
                                   ? longest_prefix_of(scanner->prefixes, word)
                                   : NULL;
        if (!prefix)
            continue;

        *directive = (Directive){.prefix = prefix, .name = word, .line = scanner->line, .count = 1};
        Span after_prefix = {word.start + strlen(prefix->text), rest->end};
        Span after_colon = after_prefix;
        if (take_directive(&after_colon, directive)) {
            // When the colon is the file's last byte, FileCheck takes the suffix for the pattern.
            *rest = span_is_empty(after_colon) ? after_prefix : after_colon;
            directive->pattern = span_take_while(rest, is_within_line);
            return true;
        }
    }
    return false;
}

char *directive_describe_fault(const Directive *directive)
{
    if (directive->fault)
        return g_strdup(directive->fault);
    Span name = directive->name;
    Span suffix = {name.start + strlen(directive->prefix->text) + 1, name.end};
    return g_strdup_printf("'%.*s:' is not a directive; did you mean '%s-%.*s:'?",
                           SPAN_ARGUMENTS(name), directive->prefix->text, SPAN_ARGUMENTS(suffix));
}
