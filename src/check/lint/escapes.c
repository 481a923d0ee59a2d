#include "check/lint/escapes.h"

#include "check/pattern.h"

// What other dialects mean by each, and how to say that here: outside and inside [...].
static const struct {
    char letter;
    const char *meaning, *alone, *in_brackets;
} ESCAPES[] = {
    {'d', "a digit", "[0-9]", "0-9"},
    {'D', "a non-digit", "[^0-9]", NULL},
    {'s', "white space", "[[:space:]]", "[:space:]"},
    {'S', "a visible character", "[^[:space:]]", NULL},
    {'w', "a word character", "[[:alnum:]_]", "[:alnum:]_"},
    {'W', "a non-word character", "[^[:alnum:]_]", NULL},
    {'b', "a word boundary", "[[:<:]] or [[:>:]]", NULL},
    {'B', "the inside of a word", NULL, NULL},
    {'t', "a tab", "[[:blank:]]", "[:blank:]"},
    {'n', "a newline", "[[:space:]] or $", "[:space:]"},
    {'r', "a carriage return", "[[:space:]]", "[:space:]"},
    {'x', "a character code", NULL, NULL},
};

static size_t warn_of_escape(const Origin *origin, const char *backslash, bool in_brackets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ESCAPES); i++) {
        char letter = ESCAPES[i].letter;
        if (backslash[1] != letter)
            continue;
        const char *cure = in_brackets ? ESCAPES[i].in_brackets : ESCAPES[i].alone;
        message_at(origin, (Span){backslash, backslash + 2}, SEVERITY_WARNING,
                   "\\%c matches %sthe letter '%c', not %s%s%s", letter,
                   in_brackets ? "a backslash or " : "", letter, ESCAPES[i].meaning,
                   cure ? "; write " : "", cure ? cure : "");
        return 1;
    }
    return 0;
}

static size_t warn_in_regex(const Origin *origin, Span rest)
{
    size_t warnings = 0;
    bool in_brackets = false;
    while (span_length(rest) > 1) {
        if (*rest.start == '\\') {
            warnings += warn_of_escape(origin, rest.start, in_brackets);
            rest.start += in_brackets && rest.start[1] != '\\' ? 1 : 2;
        } else if (!in_brackets && span_take(&rest, "[")) {
            in_brackets = true;
            span_take(&rest, "^");
            span_take(&rest, "]");
        } else if (in_brackets && span_take(&rest, "[:")) {
            rest.start = span_find(rest, ":]");
            span_take(&rest, ":]");
        } else if (*rest.start++ == ']') {
            in_brackets = false;
        }
    }
    return warnings;
}

size_t warn_of_escapes(const Origin *origin, Span pattern)
{
    size_t warnings = 0;
    for (Span rest = span_contains(pattern, "\\") ? pattern : (Span){0}; !span_is_empty(rest);) {
        Span regex = {rest.start + 1, rest.start + 1};
        if (span_take(&rest, "{{"))
            regex = (Span){rest.start, span_find(rest, "}}")};
        else if (!span_starts_with(rest, "[[[") && span_take(&rest, "[["))
            regex = (Span){rest.start, pattern_block_end(rest)};
        warnings += warn_in_regex(origin, regex);
        rest.start = regex.end;
    }
    return warnings;
}
