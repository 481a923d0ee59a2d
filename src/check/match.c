#include "check/match.h"

#include "check/claims.h"
#include "check/findings.h"
#include "check/search.h"

// Below these sizes a DAG group is faster without an index.
enum { INDEX_MIN_PATTERNS = 8, INDEX_MIN_BYTES = 32 << 10 };

typedef struct {
    CheckPlan *plan;
    Findings *findings;
    GPtrArray *pending_nots; // to be checked once the next match bounds them
} Matcher;

static Pattern *pattern_at(const Matcher *matcher, size_t index)
{
    return matcher->plan->patterns->pdata[index];
}

static const CheckStep *step_at(const Matcher *matcher, size_t index)
{
    return &g_array_index(matcher->plan->steps, CheckStep, index);
}

// Reports a failure. `matched` counts the earlier matches of a COUNT directive.
static bool find(Matcher *matcher, Pattern *pattern, Span text, LiteralIndex *index,
                 unsigned matched, Span *match)
{
    g_autoptr(GError) error = NULL;
    SearchOutcome outcome = pattern_search(pattern, text, index, match, &error);
    if (outcome == SEARCH_ABSENT)
        findings_absent(matcher->findings, pattern, text, matched);
    else if (outcome == SEARCH_IMPOSSIBLE)
        findings_impossible(matcher->findings, pattern, text, error);
    return outcome == SEARCH_FOUND;
}

static bool check_pending_nots(Matcher *matcher, Span gap)
{
    bool passed = true;
    for (guint i = 0; i < matcher->pending_nots->len; i++) {
        Pattern *pattern = matcher->pending_nots->pdata[i];
        g_autoptr(GError) error = NULL;
        Span match;
        SearchOutcome outcome = pattern_search(pattern, gap, NULL, &match, &error);
        if (outcome == SEARCH_FOUND)
            findings_excluded(matcher->findings, pattern, match);
        else if (outcome == SEARCH_IMPOSSIBLE)
            findings_impossible(matcher->findings, pattern, gap, error);
        else
            findings_detail(matcher->findings, pattern, gap, "absent, as it must be");
        passed = passed && outcome == SEARCH_ABSENT;
        // Implicit ones come back in every step.
        if (pattern->directive.line)
            pattern_release(pattern);
    }
    g_ptr_array_set_size(matcher->pending_nots, 0);
    return passed;
}

// A literal that depends on a variable defined inside the group is missing, and is searched for
// in the ordinary way.
static LiteralIndex *index_group(Matcher *matcher, size_t first, size_t end, Span region)
{
    if (end - first < INDEX_MIN_PATTERNS || span_length(region) < INDEX_MIN_BYTES)
        return NULL;
    LiteralIndex *index = literal_index_new(region, matcher->plan->options->ignore_case);
    for (size_t i = first; i < end; i++) {
        g_autoptr(GArray) literals = pattern_literals(pattern_at(matcher, i));
        for (guint j = 0; j < literals->len; j++)
            literal_index_add(index, g_array_index(literals, Span, j));
        pattern_release(pattern_at(matcher, i));
    }
    return index;
}

static bool match_dag(Matcher *matcher, Claims *claims, Pattern *pattern, LiteralIndex *index,
                      Span region)
{
    Span text = {claims_resume_take(claims, pattern_identity(pattern)), region.end};
    for (Span match;;) {
        if (!find(matcher, pattern, text, index, 0, &match))
            return false;
        if (claims_add(claims, match, &text.start)) {
            findings_matched(matcher->findings, pattern, match);
            pattern_release(pattern);
            return true;
        }
        findings_detail(matcher->findings, pattern, match, "discarded: overlaps an earlier match");
    }
}

static bool match_dag_group(Matcher *matcher, size_t first, size_t end, Span *region)
{
    g_autoptr(LiteralIndex) index = index_group(matcher, first, end, *region);
    g_autoptr(Claims) claims = claims_new(region->start, matcher->plan->options->allow_dag_overlap);
    for (size_t i = first; i < end; i++)
        if (!match_dag(matcher, claims, pattern_at(matcher, i), index, *region))
            return false;
    Span gap = {region->start, claims_hull(claims).start};
    region->start = claims_hull(claims).end;
    return check_pending_nots(matcher, gap);
}

// A lone CR ends a line too, and LF CR is one line end.
static size_t count_line_ends(Span text)
{
    size_t count = 0;
    while (!span_is_empty(text)) {
        char byte = *text.start++;
        if (byte == '\n' || byte == '\r') {
            span_take(&text, byte == '\n' ? "\r" : "\n");
            count++;
        }
    }
    return count;
}

static bool check_line(Matcher *matcher, const Pattern *pattern, const char *previous_end,
                       Span match)
{
    DirectiveKind kind = pattern->directive.kind;
    if (kind != DIRECTIVE_NEXT && kind != DIRECTIVE_SAME && kind != DIRECTIVE_EMPTY)
        return true;
    size_t lines_apart = count_line_ends((Span){previous_end, match.start});
    if (lines_apart == (kind == DIRECTIVE_SAME ? 0 : 1))
        return true;
    findings_wrong_line(matcher->findings, pattern, previous_end, match, lines_apart);
    return false;
}

static bool match_anchor(Matcher *matcher, Pattern *anchor, Span *region)
{
    Span gap = *region;
    for (unsigned matched = 0; matched < anchor->directive.count; matched++) {
        Span match;
        if (!find(matcher, anchor, *region, NULL, matched, &match) ||
            !check_line(matcher, anchor, region->start, match))
            return false;
        findings_matched(matcher->findings, anchor, match);
        if (matched == 0)
            gap.end = match.start;
        region->start = match.end;
    }
    pattern_release(anchor);
    return check_pending_nots(matcher, gap);
}

// Moves the region's start past what was matched.
static bool match_step(Matcher *matcher, const CheckStep *step, Span *region)
{
    g_ptr_array_set_size(matcher->pending_nots, 0);
    g_ptr_array_extend(matcher->pending_nots, matcher->plan->implicit_nots, NULL, NULL);
    for (size_t next = step->first; next < step->end;) {
        size_t first = next;
        while (next < step->end && pattern_at(matcher, next)->directive.kind == DIRECTIVE_DAG)
            next++;
        if (next == first)
            g_ptr_array_add(matcher->pending_nots, pattern_at(matcher, next++));
        else if (!match_dag_group(matcher, first, next, region))
            return false;
    }
    return step->anchor ? match_anchor(matcher, step->anchor, region)
                        : check_pending_nots(matcher, *region);
}

static bool ends_in_label(const CheckStep *step)
{
    return step->anchor && step->anchor->directive.kind == DIRECTIVE_LABEL;
}

// A block is the steps up to and including a label, and the input up to the end of its match.
// After a failure, checking goes on with the next block.
static bool match_blocks(Matcher *matcher, Span rest)
{
    bool passed = true;
    size_t count = matcher->plan->steps->len;
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && !ends_in_label(step_at(matcher, last)))
            last++;
        Span block = rest;
        if (ends_in_label(step_at(matcher, last))) {
            Span label;
            if (!find(matcher, step_at(matcher, last)->anchor, rest, NULL, 0, &label))
                return false;
            block.end = rest.start = label.end;
        }
        if (first > 0 && matcher->plan->options->scope_variables)
            variables_end_scope(matcher->plan->variables);
        size_t next = first;
        while (next <= last && match_step(matcher, step_at(matcher, next), &block))
            next++;
        passed = passed && next > last;
    }
    return passed;
}

bool check_plan_match(CheckPlan *plan, Origin input)
{
    g_autoptr(Findings) findings = findings_new(input, plan->options);
    g_autoptr(GPtrArray) pending_nots = g_ptr_array_new();
    Matcher matcher = {plan, findings, pending_nots};
    bool passed = match_blocks(&matcher, document_text(input.document));
    findings_conclude(findings, passed);
    return passed;
}
