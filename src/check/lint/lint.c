#include "check/lint/lint.h"

#include "check/lint/escapes.h"
#include "check/lint/spelling.h"

// What opens a comment after code. On a line of its own, any run of LEAD_BYTES does.
static const char *const COMMENT_MARKS[] = {"//", "/*", " ;", " #", " @", " !", " --", "<!--"};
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
    for (size_t i = 0; i < G_N_ELEMENTS(COMMENT_MARKS); i++) {
        if (span_ends_with(lead, COMMENT_MARKS[i]))
            return true;
    }
    return false;
}

// Whether a word opens its line or a comment, given the text before it on the line.
static bool opens_line_or_comment(const Linter *linter, Span before, bool is_first_word,
                                  bool *in_comment)
{
    span_take(&before, "\xef\xbb\xbf");
    Span lead = span_trim_end(before);
    // %name is a value and @name a symbol more often than either is a comment.
    bool has_sigil = span_ends_with(before, "%") || (span_ends_with(before, "@") && !is_first_word);
    Span own_lead = is_first_word ? span_trim(before) : lead;
    *in_comment = linter->usual_lead.start && span_same(own_lead, linter->usual_lead);
    if (*in_comment || has_sigil)
        return *in_comment;
    *in_comment = ends_in_comment_mark(lead) || span_is(own_lead, ";") || span_is(own_lead, "#");
    if (*in_comment || !is_first_word)
        return *in_comment;
    span_take_while(&lead, is_lead_byte);
    return span_is_empty(lead);
}

// `text` is a line, or the part of one that precedes a directive.
static void lint_line(Linter *linter, Span text, const char *line_end)
{
    bool is_first_word = true;
    for (Span rest = text; !span_is_empty(rest);) {
        if (!is_identifier_byte(*rest.start)) {
            rest.start++;
            continue;
        }
        Span word = span_take_while(&rest, is_prefix_byte);
        Suspect suspect = {word, {word.end, line_end}};
        if (opens_line_or_comment(linter, (Span){text.start, word.start}, is_first_word,
                                  &suspect.in_comment)) {
            Slip slip = find_slip(suspect, linter->prefixes, &linter->run_lines);
            g_autofree char *message = slip.message;
            if (message) {
                report(linter, slip.where, slip.is_certain, message);
                return;
            }
            // What follows a name and a colon is most likely another run's pattern.
            if (span_peek(rest) == ':' && suspect.in_comment)
                return;
        }
        is_first_word = false;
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
    if (directive->kind == DIRECTIVE_MALFORMED && linter->alone)
        report(linter, directive->name, true, directive->fault);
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
        span_take(&lead, "\xef\xbb\xbf");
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
