#include "check/findings.h"

#include "check/nearest.h"
#include "check/search.h"

enum { DEFAULT_CONTEXT_LINES = 5 };

struct Findings {
    Origin input;
    const CheckOptions *options;
    InputDump *dump; // NULL with --dump-input=never
};

Findings *findings_new(Origin input, const CheckOptions *options)
{
    Findings *findings = g_new0(Findings, 1);
    findings->input = input;
    findings->options = options;
    findings->dump = options->dump == DUMP_NEVER ? NULL : input_dump_new(input);
    return findings;
}

void findings_free(Findings *findings)
{
    if (!findings)
        return;
    input_dump_free(findings->dump);
    g_free(findings);
}

static void annotate(Findings *findings, const Pattern *pattern, Span where, Severity severity,
                     const char *what)
{
    if (!findings->dump)
        return;
    const Directive *directive = &pattern->directive;
    g_autoptr(GString) label =
        g_string_new_len(directive->name.start, span_length(directive->name));
    if (directive->line)
        g_string_append_printf(label, ", line %zu", directive->line);
    g_string_append_printf(label, ": %s%s", severity == SEVERITY_ERROR ? "error: " : "", what);
    input_dump_annotate(findings->dump, where, severity, label->str);
}

static void say_at_pattern(const Pattern *pattern, Severity severity, const char *what)
{
    message_at(&pattern->origin, pattern->text, severity, "%.*s: %s",
               SPAN_ARGUMENTS(pattern->directive.name), what);
}

static void point_at_input(Findings *findings, const Pattern *pattern, Span where,
                           Severity severity, const char *what)
{
    message_at(&findings->input, where, SEVERITY_NOTE, "%s", what);
    annotate(findings, pattern, where, severity, what);
}

static void say_values(const Pattern *pattern)
{
    for (guint i = 0; pattern->regex && i < pattern->substitutions->len; i++) {
        const Substitution *substitution = &g_array_index(pattern->substitutions, Substitution, i);
        message_at(&pattern->origin, substitution->block, SEVERITY_NOTE, "%.*s is %s",
                   SPAN_ARGUMENTS(span_trim(substitution->block)), substitution->quoted_value);
    }
}

// Where there is a dump, good news goes only there.
static void remark(Findings *findings, const Pattern *pattern, Span where, const char *what)
{
    annotate(findings, pattern, where, SEVERITY_REMARK, what);
    if (findings->dump)
        return;
    say_at_pattern(pattern, SEVERITY_REMARK, what);
    say_values(pattern);
    message_at(&findings->input, where, SEVERITY_NOTE, "here in the input");
}

void findings_matched(Findings *findings, const Pattern *pattern, Span match)
{
    if (!findings->options->verbose && !findings->options->very_verbose)
        return;
    g_autoptr(GString) what = g_string_new("matched");
    for (guint i = 0; pattern->regex && i < pattern->captures->len; i++) {
        const Variable *variable = g_array_index(pattern->captures, Capture, i).variable;
        g_autofree char *value = message_quote(variable->value);
        g_string_append_printf(what, ", %s = %s", variable->name, value);
    }
    remark(findings, pattern, match, what->str);
}

void findings_detail(Findings *findings, const Pattern *pattern, Span where, const char *what)
{
    if (findings->options->very_verbose)
        remark(findings, pattern, where, what);
}

// A search that starts at the very end of a line is better shown from the next one.
static Span without_first_newline(Span searched)
{
    if (span_length(searched) > 1)
        span_take(&searched, "\n");
    return searched;
}

void findings_absent(Findings *findings, Pattern *pattern, Span searched, unsigned matched)
{
    const Directive *directive = &pattern->directive;
    g_autofree char *what =
        directive->count > 1
            ? g_strdup_printf("only %u of %u matches are in the input", matched, directive->count)
            : g_strdup(directive->kind == DIRECTIVE_EMPTY ? "no empty line follows in the input"
                                                          : "no match in the input");
    say_at_pattern(pattern, SEVERITY_ERROR, what);
    say_values(pattern);
    point_at_input(findings, pattern, without_first_newline(searched), SEVERITY_ERROR,
                   "no match from here on");

    g_autoptr(GArray) literals = pattern_literals(pattern);
    Span miss;
    if (nearest_miss(literals, searched, &miss))
        point_at_input(findings, pattern, miss, SEVERITY_NOTE, "the nearest miss");
}

void findings_impossible(Findings *findings, const Pattern *pattern, Span searched,
                         const GError *error)
{
    say_at_pattern(pattern, SEVERITY_ERROR, error->message);
    annotate(findings, pattern, without_first_newline(searched), SEVERITY_ERROR, error->message);
}

void findings_excluded(Findings *findings, const Pattern *pattern, Span match)
{
    say_at_pattern(pattern, SEVERITY_ERROR, "the input has text that this excludes");
    say_values(pattern);
    point_at_input(findings, pattern, match, SEVERITY_ERROR, "the excluded text is here");
}

void findings_wrong_line(Findings *findings, const Pattern *pattern, const char *previous_end,
                         Span match, size_t lines_apart)
{
    const char *wanted = pattern->directive.kind == DIRECTIVE_SAME ? "the same" : "the next";
    g_autofree char *what =
        lines_apart == 0
            ? g_strdup("the match is on the previous match's line, not on the next")
            : g_strdup_printf("the match is %zu line%s after the previous one, not on %s line",
                              lines_apart, lines_apart == 1 ? "" : "s", wanted);
    say_at_pattern(pattern, SEVERITY_ERROR, what);
    say_values(pattern);
    point_at_input(findings, pattern, match, SEVERITY_ERROR, "the match is on the wrong line");
    point_at_input(findings, pattern, (Span){previous_end, previous_end}, SEVERITY_NOTE,
                   "the previous match ended here");
}

void findings_conclude(Findings *findings, bool passed)
{
    const CheckOptions *options = findings->options;
    bool always = options->dump == DUMP_ALWAYS;
    if (!findings->dump || (passed && !always))
        return;
    DumpFilter usual = always ? FILTER_ALL : FILTER_ERROR;
    input_dump_print(findings->dump, options->dump_filter ? options->dump_filter : usual,
                     options->dump_context < 0 ? DEFAULT_CONTEXT_LINES : options->dump_context);
}
