#include "check/lint/spelling.h"

#include "base/text.h"

// A shorter prefix is one edit away from too many ordinary words.
enum { MIN_GUESSABLE_LENGTH = 5, MAX_WORD_LENGTH = 200 };

// After the name of a directive, these show that a sentence is about it.
static const char PROSE_WORDS[] =
    " a all an and are as below can cannot checks directive directives does doesn for has here how "
    "if in is it line lines may must of or pattern patterns should statements that the these this "
    "to was we when whether will with would ";

typedef struct {
    Suspect suspect;
    const GArray *prefixes;
    const RunLines *run_lines;
} Inquiry;

G_GNUC_PRINTF(3, 4)
static Slip slip(Span where, bool is_certain, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Slip){where, message, is_certain};
}

static Slip misspelling(Span where, bool is_certain, const char *stem, Span ending)
{
    return slip(where, is_certain, "'%.*s' is not a directive; did you mean '%s%.*s:'?",
                SPAN_ARGUMENTS(where), stem, SPAN_ARGUMENTS(ending));
}

static Span trailing_digits(Span word)
{
    Span digits = {word.end, word.end};
    while (digits.start > word.start && is_decimal_digit(digits.start[-1]))
        digits.start--;
    return digits;
}

// The suffix that a word ends in, such as -NEXT or -COUNT-2. Empty if there is none.
static Span suffix_of(Span word)
{
    Span count = trailing_digits(word);
    Span before_count = {word.start, count.start};
    for (DirectiveKind kind = DIRECTIVE_NEXT; kind <= DIRECTIVE_COUNT; kind++) {
        if (span_is_empty(count) == (kind != DIRECTIVE_COUNT) &&
            span_ends_with(before_count, DIRECTIVE_SUFFIXES[kind]))
            return (Span){count.start - strlen(DIRECTIVE_SUFFIXES[kind]), word.end};
    }
    return (Span){word.end, word.end};
}

static Span without_suffix(Span word)
{
    return (Span){word.start, suffix_of(word).start};
}

static bool is_target(const Prefix *prefix)
{
    return prefix && prefix->is_active && !prefix->is_comment;
}

static size_t count_bytes(Span text, char first, char last)
{
    size_t count = 0;
    for (const char *at = text.start; at < text.end; at++)
        count += *at >= first && *at <= last;
    return count;
}

static size_t count_lower_case(Span word)
{
    return count_bytes(word, 'a', 'z');
}

// Three words or more, of which the first is a common one and which name no register or value.
static bool is_prose(Span text)
{
    Span rest = text;
    Span word = span_take_while(&rest, is_prefix_byte);
    g_autofree char *first = g_strdup_printf(" %.*s ", SPAN_ARGUMENTS(word));
    return strstr(PROSE_WORDS, first) && count_bytes(text, ' ', ' ') >= 2 &&
           count_bytes(text, '$', '%') == 0;
}

// "CHECK DAG:", "CHECK -DAG:" or "CHECK- DAG:".
static Slip find_split_suffix(Suspect suspect)
{
    Span rest = suspect.after;
    span_skip_blanks(&rest);
    span_take(&rest, "-");
    span_skip_blanks(&rest);
    Span stem = {suspect.word.start, suspect.word.end - span_ends_with(suspect.word, "-")};
    Span second = span_take_while(&rest, is_prefix_byte);
    g_autofree char *joined =
        g_strdup_printf("%.*s-%.*s", SPAN_ARGUMENTS(stem), SPAN_ARGUMENTS(second));
    if (span_peek(rest) != ':' || !span_same(without_suffix(span_of(joined)), stem))
        return (Slip){0};
    return misspelling((Span){stem.start, rest.start + 1}, true, joined, span_of(""));
}

// The word is a directive's name, but no colon follows it.
static Slip judge_missing_colon(Suspect suspect, const Prefix *prefix)
{
    Span word = suspect.word;
    Span rest = span_trim(suspect.after);
    bool has_suffix = span_length(word) > strlen(prefix->text);
    bool is_distinctive = has_suffix || strlen(prefix->text) >= MIN_GUESSABLE_LENGTH;
    bool is_spaced = rest.start > word.end;
    bool has_blocks = span_contains(rest, "{{") || span_contains(rest, "[[");
    if (!is_distinctive && !(suspect.in_comment && (has_blocks || span_peek(rest) == ':')))
        return (Slip){0};

    Span with_sign = {word.start, rest.start + 1};
    if (span_peek(rest) == ':' && !span_starts_with(rest, "::"))
        return misspelling(with_sign, true, "", word);
    if (!is_spaced && span_peek(rest) == ';' && (has_suffix || span_length(rest) > 1))
        return misspelling(with_sign, true, "", word);
    if (!is_spaced && span_peek(rest) == '{' && span_contains(rest, "}:"))
        return slip((Span){word.start, span_find(rest, "}:") + 2}, true,
                    "the only modifier is LITERAL; did you mean '%.*s{LITERAL}:'?",
                    SPAN_ARGUMENTS(word));

    bool is_certain;
    if (span_is_empty(rest) ? !has_suffix : !is_spaced && !has_blocks)
        return (Slip){0};
    if (span_is_empty(rest))
        is_certain = span_ends_with(word, DIRECTIVE_SUFFIXES[DIRECTIVE_EMPTY]);
    else if (has_suffix)
        is_certain = has_blocks || !is_prose(rest);
    else if (suspect.in_comment &&
             (has_blocks || (span_starts_with(word, DEFAULT_PREFIX) && !is_prose(rest))))
        is_certain = has_blocks;
    else
        return (Slip){0};
    return slip(word, is_certain,
                "'%.*s' has no colon, so it checks nothing; did you mean '%.*s:'?",
                SPAN_ARGUMENTS(word), SPAN_ARGUMENTS(word));
}

// In lower case, the word may well be a label or a key, or open a sentence.
static Slip judge_case(Suspect suspect, const char *intended, bool has_suffix)
{
    Span word = suspect.word;
    Span where = {word.start, word.end + 1};
    if (has_suffix || count_lower_case(word) <= 1)
        return misspelling(where, true, intended, span_of(""));
    Span pattern = span_trim((Span){span_find(suspect.after, ":") + 1, suspect.after.end});
    if (!suspect.in_comment || span_is_empty(pattern) || span_peek(pattern) == ';')
        return (Slip){0};
    bool is_capitalised = g_ascii_isupper(word.start[0]) && count_bytes(word, 'A', 'Z') == 1;
    bool is_certain =
        g_str_has_prefix(intended, DEFAULT_PREFIX) && !is_capitalised && !is_prose(pattern);
    return misspelling(where, is_certain, intended, span_of(""));
}

// Without RUN lines to tell, CHECK-O2 beside CHECK-O1 is more likely another run's prefix.
static bool may_be_sibling(const Inquiry *inquiry, const Prefix *prefix)
{
    Span stem = without_suffix(inquiry->suspect.word);
    size_t shared = strcspn(prefix->text, "-_0123456789");
    return !inquiry->run_lines->present && prefix->text[shared] && span_length(stem) > shared &&
           strncmp(stem.start, prefix->text, shared) == 0 &&
           !span_starts_with(inquiry->suspect.word, prefix->text);
}

static Slip compare_with(const Inquiry *inquiry, const Prefix *prefix, DirectiveKind kind,
                         bool allow_edit)
{
    Span word = inquiry->suspect.word;
    Span count = kind == DIRECTIVE_COUNT ? trailing_digits(word) : span_of("");
    size_t length = strlen(prefix->text) + strlen(DIRECTIVE_SUFFIXES[kind]) + span_length(count);
    bool keeps_prefix = kind != DIRECTIVE_PLAIN && span_starts_with(word, prefix->text) &&
                        span_is_empty(suffix_of(word));
    if (length > span_length(word) + 1 || length + 1 < span_length(word) ||
        (strlen(prefix->text) < MIN_GUESSABLE_LENGTH && !keeps_prefix))
        return (Slip){0};

    g_autofree char *intended =
        g_strdup_printf("%s%s%.*s", prefix->text, DIRECTIVE_SUFFIXES[kind], SPAN_ARGUMENTS(count));
    g_autofree char *upper_word = g_ascii_strup(word.start, span_length(word));
    g_autofree char *upper_intended = g_ascii_strup(intended, -1);
    if (g_str_equal(upper_word, upper_intended) && !span_ends_with(word, "-"))
        return judge_case(inquiry->suspect, intended, kind != DIRECTIVE_PLAIN);
    if (!allow_edit || text_distance(upper_word, upper_intended) > 1 ||
        count_lower_case(without_suffix(word)) > count_lower_case(span_of(intended)) + 1)
        return (Slip){0};
    bool lacks_count = kind == DIRECTIVE_COUNT && span_is_empty(count);
    return misspelling((Span){word.start, word.end + 1}, !may_be_sibling(inquiry, prefix), intended,
                       span_of(lacks_count ? "<n>" : ""));
}

static Slip find_near_name(const Inquiry *inquiry, bool allow_edit)
{
    for (guint i = 0; i < inquiry->prefixes->len; i++) {
        const Prefix *prefix = &g_array_index(inquiry->prefixes, Prefix, i);
        for (DirectiveKind kind = 0; is_target(prefix) && kind <= DIRECTIVE_COUNT; kind++) {
            Slip found = compare_with(inquiry, prefix, kind, allow_edit);
            if (found.message)
                return found;
        }
    }
    return (Slip){0};
}

// CHECK-DAG-NEXT, or CHECK-NEXT-X86 for CHECK-X86-NEXT.
static Slip find_misplaced_suffix(const Inquiry *inquiry)
{
    Span word = inquiry->suspect.word;
    Span where = {word.start, word.end + 1};
    for (const char *end = word.start; end < word.end; end++) {
        Span suffix = *end == '-' ? suffix_of((Span){word.start, end}) : span_of("");
        if (span_is_empty(suffix))
            continue;
        Span head = {word.start, suffix.start};
        Span tail = {end, word.end};
        if (is_target(prefixes_find(inquiry->prefixes, head)) && span_same(suffix_of(tail), tail))
            return slip(where, true,
                        "a directive has one suffix; did you mean '%.*s%.*s:' or '%.*s%.*s:'?",
                        SPAN_ARGUMENTS(head), SPAN_ARGUMENTS(suffix), SPAN_ARGUMENTS(head),
                        SPAN_ARGUMENTS(tail));
        g_autofree char *joined =
            g_strdup_printf("%.*s%.*s", SPAN_ARGUMENTS(head), SPAN_ARGUMENTS(tail));
        if (is_target(prefixes_find(inquiry->prefixes, span_of(joined))))
            return misspelling(where, true, joined, suffix);
    }
    return (Slip){0};
}

static Slip judge_unknown_name(const Inquiry *inquiry)
{
    Span word = inquiry->suspect.word;
    Span stem = without_suffix(word);
    if (prefixes_find(inquiry->prefixes, word) || prefixes_find(inquiry->prefixes, stem) ||
        run_lines_mention(inquiry->run_lines, word) || run_lines_mention(inquiry->run_lines, stem))
        return (Slip){0};
    Slip found = find_near_name(inquiry, false);
    if (!found.message)
        found = find_misplaced_suffix(inquiry);
    return found.message ? found : find_near_name(inquiry, true);
}

Slip find_slip(Suspect suspect, const GArray *prefixes, const RunLines *run_lines)
{
    Span word = suspect.word;
    if (span_length(word) > MAX_WORD_LENGTH)
        return (Slip){0};
    Span ending = suspect.after;
    span_take(&ending, "{LITERAL}");
    if (span_starts_with(ending, ":") && !span_starts_with(ending, "::"))
        return judge_unknown_name(&(Inquiry){suspect, prefixes, run_lines});

    Span stem = {word.start, word.end - span_ends_with(word, "-")};
    const Prefix *prefix = prefixes_find(prefixes, stem);
    Slip found = is_target(prefix) ? find_split_suffix(suspect) : (Slip){0};
    if (found.message || stem.end < word.end)
        return found;
    prefix = prefix ? prefix : prefixes_find(prefixes, without_suffix(word));
    return is_target(prefix) ? judge_missing_colon(suspect, prefix) : (Slip){0};
}
