#include "check/regex/bracket.h"

#include "base/error.h"

static const struct {
    const char *name;
    const char *ranges; // pairs of first and last byte
} CLASSES[] = {
    {"alnum", "09AZaz"},   {"alpha", "AZaz"},   {"blank", "\t\t  "}, {"cntrl", "\x01\x1f\x7f\x7f"},
    {"digit", "09"},       {"graph", "!~"},     {"lower", "az"},     {"print", " ~"},
    {"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"},     {"xdigit", "09AFaf"},
};

// POSIX's names for the portable and control characters, for use as [.name.].
static const struct {
    char first;
    const char *names; // of consecutive bytes
} NAMED_RUNS[] = {
    {0, "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB "
        "CAN EM SUB ESC IS4 IS3 IS2 IS1 space exclamation-mark quotation-mark number-sign "
        "dollar-sign percent-sign ampersand apostrophe left-parenthesis right-parenthesis asterisk "
        "plus-sign comma hyphen period slash zero one two three four five six seven eight nine "
        "colon semicolon less-than-sign equals-sign greater-than-sign question-mark commercial-at"},
    {'\a', "alert backspace tab newline vertical-tab form-feed carriage-return"},
    {0x1c, "FS GS RS US"},
    {'-', "hyphen-minus full-stop solidus"},
    {'[', "left-square-bracket backslash right-square-bracket circumflex underscore grave-accent"},
    {'\\', "reverse-solidus"},
    {'^', "circumflex-accent low-line"},
    {'{', "left-brace vertical-line right-brace tilde DEL"},
    {'{', "left-curly-bracket"},
    {'}', "right-curly-bracket"},
};

static void add_range(ByteSet *set, int first, int last)
{
    for (int value = first; value <= last; value++) {
        uint8_t byte = value;
        set->words[byte / 64] |= (uint64_t)1 << (byte % 64);
    }
}

// No negated set matches a newline.
static void negate(ByteSet *set)
{
    add_range(set, '\n', '\n');
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        set->words[i] = ~set->words[i];
}

ByteSet byte_set_any(void)
{
    ByteSet set = {0};
    negate(&set);
    return set;
}

static void add_other_cases(ByteSet *set)
{
    for (int lower = 'a', upper = 'A'; lower <= 'z'; lower++, upper++) {
        if (byte_set_has(set, lower) || byte_set_has(set, upper)) {
            add_range(set, lower, lower);
            add_range(set, upper, upper);
        }
    }
}

static bool take_until(Span *rest, const char *closer, Span *inside, GError **error)
{
    *inside = (Span){rest->start, span_find(*rest, closer)};
    rest->start = inside->end;
    return span_take(rest, closer) || fail(error, TARE_ERROR_BAD_DATA, "'%s' is missing", closer);
}

static bool parse_class(Span *rest, ByteSet *set, GError **error)
{
    Span name;
    if (!take_until(rest, ":]", &name, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(CLASSES); i++) {
        if (!span_is(name, CLASSES[i].name))
            continue;
        for (const char *pair = CLASSES[i].ranges; *pair; pair += 2)
            add_range(set, pair[0], pair[1]);
        return true;
    }
    return fail(error, TARE_ERROR_BAD_DATA, "there is no character class [:%.*s:]",
                SPAN_ARGUMENTS(name));
}

static bool parse_named_byte(Span *rest, const char *closer, int8_t *byte, GError **error)
{
    Span name;
    if (!take_until(rest, closer, &name, error))
        return false;
    *byte = span_peek(name);
    if (span_length(name) == 1)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED_RUNS); i++) {
        Span names = span_of(NAMED_RUNS[i].names);
        for (*byte = NAMED_RUNS[i].first; !span_is_empty(names); ++*byte) {
            Span candidate = {names.start, span_find(names, " ")};
            if (span_same(candidate, name))
                return true;
            names.start = MIN(candidate.end + 1, names.end);
        }
    }
    return fail(error, TARE_ERROR_BAD_DATA, "no character is named '%.*s'", SPAN_ARGUMENTS(name));
}

static bool parse_equivalence(Span *rest, ByteSet *set, GError **error)
{
    int8_t byte = 0;
    if (span_starts_with(*rest, "-") || span_starts_with(*rest, "]"))
        return fail(error, TARE_ERROR_BAD_DATA, "'%c' cannot follow '[='", *rest->start);
    if (!parse_named_byte(rest, "=]", &byte, error))
        return false;
    add_range(set, byte, byte);
    return true;
}

// Bytes are signed here because FileCheck orders them that way.
static bool parse_endpoint(Span *rest, int8_t *byte, GError **error)
{
    if (span_take(rest, "[."))
        return parse_named_byte(rest, ".]", byte, error);
    *byte = *rest->start++;
    return true;
}

static bool parse_range(Span *rest, ByteSet *set, GError **error)
{
    int8_t first = 0;
    if (!parse_endpoint(rest, &first, error))
        return false;
    int8_t last = first;
    if (span_length(*rest) > 1 && !span_starts_with(*rest, "-]") && span_take(rest, "-") &&
        !parse_endpoint(rest, &last, error))
        return false;
    if (first > last)
        return fail(error, TARE_ERROR_BAD_DATA, "a range in [...] runs backwards");
    add_range(set, first, last);
    return true;
}

static bool parse_member(Span *rest, ByteSet *set, GError **error)
{
    if (span_take(rest, "[:"))
        return parse_class(rest, set, error);
    if (span_take(rest, "[="))
        return parse_equivalence(rest, set, error);
    if (!span_starts_with(*rest, "-"))
        return parse_range(rest, set, error);
    if (!span_starts_with(*rest, "-]"))
        return fail(error, TARE_ERROR_BAD_DATA, "a plain '-' goes first or last in [...]");
    rest->start++;
    add_range(set, '-', '-');
    return true;
}

bool bracket_parse(Span *rest, bool ignore_case, ByteSet *set, GError **error)
{
    *set = (ByteSet){0};
    bool negated = span_take(rest, "^");
    if (span_take(rest, "]") || span_take(rest, "-"))
        add_range(set, rest->start[-1], rest->start[-1]);
    while (!span_take(rest, "]")) {
        if (span_is_empty(*rest))
            return fail(error, TARE_ERROR_BAD_DATA, "'[' is not closed; \\[ is a plain one");
        if (!parse_member(rest, set, error))
            return false;
    }
    if (ignore_case)
        add_other_cases(set);
    if (negated)
        negate(set);
    return true;
}
