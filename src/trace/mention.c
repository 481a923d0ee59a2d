// A pattern is spelt out as texts in which * stands for whatever a regex leaves open. A text is
// complete at its first character that no name holds, and nothing more is added to it.
#include "trace/mention.h"

#include "check/pattern.h"

enum { MAX_SPELLINGS = 256, LONGEST_SPELLING = 256, DEEPEST_GROUP = 8, LONGEST_READ = 2048 };

static bool is_name_byte(char byte)
{
    return is_identifier_byte(byte) || byte & 0x80;
}

static bool is_complete(const char *spelling)
{
    size_t length = strlen(spelling);
    return length >= LONGEST_SPELLING ||
           (length && !is_name_byte(spelling[length - 1]) && spelling[length - 1] != '*');
}

static GPtrArray *spellings_of(const char *text)
{
    GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
    if (text)
        g_ptr_array_add(spellings, g_strdup(text));
    return spellings;
}

static void follow_take(GPtrArray **spellings, GPtrArray *taken_endings)
{
    g_autoptr(GPtrArray) starts = *spellings, endings = taken_endings;
    *spellings = spellings_of(NULL);
    for (guint i = 0; i < starts->len; i++) {
        const char *start = starts->pdata[i];
        guint count = is_complete(start) ? 1 : endings->len;
        for (guint j = 0; j < count && (*spellings)->len < MAX_SPELLINGS; j++)
            g_ptr_array_add(
                *spellings,
                g_strconcat(start, is_complete(start) ? NULL : endings->pdata[j], NULL));
    }
}

// The indentation of a nested call is no part of its name.
static GPtrArray *spell_byte(char byte, bool is_first)
{
    return spellings_of(byte == ' ' && is_first ? "" : (char[]){byte == '*' ? '!' : byte, '\0'});
}

static GPtrArray *spell_regex(Span *rest, unsigned depth);

static GPtrArray *spell_atom(Span *rest, unsigned depth)
{
    char byte = *rest->start++;
    if (byte == '(' && depth < DEEPEST_GROUP) {
        GPtrArray *group = spell_regex(rest, depth + 1);
        span_take(rest, ")");
        return group;
    }
    if (byte == '\\' && !span_is_empty(*rest))
        return spell_byte(*rest->start++, false);
    if (byte == '[' && span_take(rest, "(]"))
        return spellings_of("(");
    if (byte == '[') {
        rest->start = pattern_block_end(*rest);
        span_take(rest, "]");
    }
    if (byte == '[' || byte == '.')
        return spellings_of("*");
    return byte == '^' ? spellings_of("") : spell_byte(byte, false);
}

static bool take_repetition(Span *rest)
{
    if (span_take(rest, "{")) {
        rest->start = span_find(*rest, "}");
        return span_take(rest, "}");
    }
    return span_take(rest, "*") || span_take(rest, "+") || span_take(rest, "?");
}

static GPtrArray *spell_regex(Span *rest, unsigned depth)
{
    GPtrArray *all = spellings_of(NULL);
    do {
        GPtrArray *branch = spellings_of("");
        while (!span_is_empty(*rest) && *rest->start != '|' && !(depth && *rest->start == ')')) {
            g_autoptr(GPtrArray) atom = spell_atom(rest, depth);
            follow_take(&branch,
                        take_repetition(rest) ? spellings_of("*") : g_steal_pointer(&atom));
        }
        g_ptr_array_extend_and_steal(all, branch);
    } while (span_take(rest, "|"));
    return all;
}

static GPtrArray *spell_part(Span *rest, bool is_literal, bool is_first)
{
    if (!is_literal && span_take(rest, "{{")) {
        Span regex = {rest->start, span_find(*rest, "}}")};
        rest->start = regex.end;
        span_take(rest, "}}");
        return spell_regex(&regex, 0);
    }
    if (!is_literal && span_take(rest, "[[")) {
        rest->start = pattern_block_end(*rest);
        span_take(rest, "]]");
        return spellings_of("*");
    }
    return spell_byte(*rest->start++, is_first);
}

// "clFinish*" and "clFinish* " are the name clFinish; "clFinish(" is a call; "size=" is neither.
static char *mention_of(const char *spelling)
{
    const char *start = spelling + strspn(spelling, "*"), *end = start + strlen(start);
    bool has_mark = is_complete(start), is_call = has_mark && end[-1] == '(';
    end -= has_mark;
    // What follows an open stretch may belong to an argument, as "size" in "clFinish{{.*}}size=".
    const char *open = is_call ? NULL : memchr(start, '*', end - start);
    if (has_mark && !is_call && !open)
        return NULL;
    end = open ?: end;
    return end > start ? g_strndup(start, end - start + is_call) : NULL;
}

GStrv mentions_read(const char *pattern, bool is_literal)
{
    g_autoptr(GPtrArray) spellings = spellings_of("");
    Span rest = span_of(pattern);
    rest.end = rest.start + MIN(span_length(rest), LONGEST_READ);
    while (!span_is_empty(rest) && !(spellings->len == 1 && is_complete(spellings->pdata[0])))
        follow_take(&spellings, spell_part(&rest, is_literal, !*(char *)spellings->pdata[0]));
    g_autoptr(GStrvBuilder) mentions = g_strv_builder_new();
    for (guint i = 0; i < spellings->len; i++) {
        g_autofree char *mention = mention_of(spellings->pdata[i]);
        if (mention)
            g_strv_builder_add(mentions, mention);
    }
    return g_strv_builder_end(mentions);
}
