#include "check/lint/lint.h"

#include "check/lint/escapes.h"
#include "check/lint/spelling.h"

// How much of the rest of its line a word is judged by; this keeps a huge line's cost linear.
enum { MAX_CONTEXT_BYTES = 500 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

// What opens a comment: anywhere, or only at the start of a line or after a blank.
static const char *const COMMENT_MARKS[] = {"//", "/*", ";", "<!--", NULL};
static const char *const SPACED_COMMENT_MARKS[] = {"#", "##", "@", "!", "--", NULL};
// What else may precede the first word of a line, such as the stars down the side of a C comment.
static const char LEAD_BYTES[] = ";/#*!@%-<'\"(";

typedef struct {
    Origin origin;
    TypoPolicy policy;
    bool alone; // no check follows, so every prefix is of interest, and so are malformed directives
    GArray *prefixes;
    RunLines run_lines;
    Span usual_lead; // what precedes the first real directive on its line; at NULL without one
    LintCounts counts;
} Linter;

static void report(Linter *linter, Span where, bool is_certain, const char *message)
{
    bool is_error = is_certain && linter->policy == TYPOS_ERROR;
    message_at(&linter->origin, where, is_error ? SEVERITY_ERROR : SEVERITY_WARNING, "%s", message);
    ++*(is_error ? &linter->counts.errors : &linter->counts.warnings);
}

static bool is_lead_byte(char byte)
{
    return is_blank(byte) || (byte && strchr(LEAD_BYTES, byte));
}

static bool ends_in_comment_mark(Span lead)
{
    for (const char *const *mark = COMMENT_MARKS; *mark; mark++) {
        if (span_ends_with(lead, *mark))
            return true;
    }
    for (const char *const *mark = SPACED_COMMENT_MARKS; *mark; mark++) {
        if (span_is(lead, *mark) ||
            (span_ends_with(lead, *mark) && is_blank(*(lead.end - strlen(*mark) - 1))))
            return true;
    }
    return false;
}

typedef enum { PLACE_ELSEWHERE, PLACE_OPENS_LINE, PLACE_OPENS_COMMENT } Place;

// Where a word stands, given the text before it on its line.
static Place find_place(const Linter *linter, Span before, bool is_first_word)
{
    span_take(&before, BYTE_ORDER_MARK);
    Span lead = is_first_word ? span_trim(before) : span_trim_end(before);
    if (linter->usual_lead.start && span_same(lead, linter->usual_lead))
        return PLACE_OPENS_COMMENT;
    // %name is a value, and @name a symbol, more often than either is a comment.
    if (span_ends_with(before, "%") || (span_ends_with(before, "@") && !is_first_word))
        return PLACE_ELSEWHERE;
    if (ends_in_comment_mark(lead))
        return PLACE_OPENS_COMMENT;
    if (!is_first_word)
        return PLACE_ELSEWHERE;
    span_take_while(&lead, is_lead_byte);
    return span_is_empty(lead) ? PLACE_OPENS_LINE : PLACE_ELSEWHERE;
}

// `text` is a line, or the part of one that precedes a directive.
static void lint_line(Linter *linter, Span text, const char *line_end)
{
    size_t words = 0;
    for (Span rest = text; !span_is_empty(rest);) {
        if (!is_identifier_byte(*rest.start)) {
            rest.start++;
            continue;
        }
        Span word = span_take_while(&rest, is_prefix_byte);
        Place place = find_place(linter, (Span){text.start, word.start}, words++ == 0);
        if (place == PLACE_ELSEWHERE)
            continue;
        Span after = {word.end, word.end + MIN(line_end - word.end, MAX_CONTEXT_BYTES)};
        Suspect suspect = {word, after, place == PLACE_OPENS_COMMENT};
        Slip slip = find_slip(suspect, linter->prefixes, &linter->run_lines);
        g_autofree char *message = slip.message;
        if (message)
            report(linter, slip.where, slip.is_certain, message);
        // What follows a name and a colon is most likely another run's pattern.
        if (message || (span_peek(rest) == ':' && suspect.in_comment))
            return;
    }
}

// `line_end` ends the last line, which may go on past `text`.
static void lint_lines(Linter *linter, Span text, const char *line_end)
{
    while (!span_is_empty(text)) {
        Span line = span_take_line(&text);
        lint_line(linter, line, line.end == text.end ? line_end : line.end);
    }
}

static void lint_directive(Linter *linter, const Directive *directive)
{
    if (directive->kind == DIRECTIVE_COMMENT || !directive->prefix->is_active)
        return;
    if (directive->kind == DIRECTIVE_MALFORMED && linter->alone) {
        g_autofree char *fault = directive_describe_fault(directive);
        report(linter, directive->name, true, fault);
    }
    if (directive->kind != DIRECTIVE_MALFORMED && !directive->is_literal)
        linter->counts.warnings += warn_of_escapes(&linter->origin, directive->pattern);
}

static Span find_usual_lead(const Linter *linter, Span text)
{
    DirectiveScanner scanner = directive_scanner(linter->prefixes, text);
    for (Directive directive; directive_scan(&scanner, &directive);) {
        if (directive.kind == DIRECTIVE_COMMENT)
            continue;
        const char *newline = memrchr(text.start, '\n', directive.name.start - text.start);
        Span lead = {newline ? newline + 1 : text.start, directive.name.start};
        span_take(&lead, BYTE_ORDER_MARK);
        return span_trim(lead);
    }
    return (Span){0};
}

static void add_if_unknown(GArray *prefixes, const char *name, bool is_comment, bool is_active)
{
    if (!prefixes_find(prefixes, span_of(name)))
        prefixes_add(prefixes, span_of(name), is_comment, is_active);
}

static LintCounts lint_document(Origin origin, const CheckOptions *options, bool alone)
{
    if (options->typos == TYPOS_OFF)
        return (LintCounts){0};
    Span text = document_text(origin.document);
    g_autoptr(GArray) prefixes = prefixes_new(options);
    g_auto(RunLines) run_lines = {0};
    run_lines_read(&run_lines, text, prefixes, alone);
    add_if_unknown(prefixes, DEFAULT_PREFIX, false, false);
    add_if_unknown(prefixes, "RUN", true, false);

    Linter linter = {origin, options->typos, alone, prefixes, run_lines};
    linter.usual_lead = find_usual_lead(&linter, text);
    DirectiveScanner scanner = directive_scanner(prefixes, text);
    for (Directive directive; directive_scan(&scanner, &directive);) {
        lint_lines(&linter, (Span){text.start, directive.name.start}, directive.pattern.end);
        lint_directive(&linter, &directive);
        text.start = directive.pattern.end;
    }
    lint_lines(&linter, text, text.end);
    return linter.counts;
}

LintCounts lint_check_file(Origin check_file, const CheckOptions *options)
{
    LintCounts counts = lint_document(check_file, options, false);
    if (counts.errors > 0)
        message_plain(check_file.messages, SEVERITY_NOTE,
                      "if a line is right as it is, put COM: before it, or pass --typos=warn");
    return counts;
}

LintCounts lint_file_alone(Origin file, const CheckOptions *options)
{
    return lint_document(file, options, true);
}
