// A borrowed run of bytes, which may hold NULs, and the steps of parsing one from the left.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} Span;

// The arguments for "%.*s".
#define SPAN_ARGUMENTS(span) (int)span_length(span), (span).start

static inline Span span_of(const char *string)
{
    return (Span){string, string + strlen(string)};
}

static inline size_t span_length(Span span)
{
    return span.end - span.start;
}

static inline bool span_is_empty(Span span)
{
    return span.start == span.end;
}

static inline char *span_copy(Span span)
{
    return g_strndup(span.start, span_length(span));
}

static inline bool span_same(Span left, Span right)
{
    return span_length(left) == span_length(right) &&
           memcmp(left.start, right.start, span_length(left)) == 0;
}

static inline bool span_is(Span span, const char *string)
{
    return span_same(span, span_of(string));
}

static inline bool span_starts_with(Span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span_length(span) >= length && memcmp(span.start, prefix, length) == 0;
}

static inline bool span_ends_with(Span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span_length(span) >= length && memcmp(span.end - length, suffix, length) == 0;
}

// The first byte, or NUL if there is none.
static inline char span_peek(Span span)
{
    return span_is_empty(span) ? '\0' : *span.start;
}

// Where `needle` first occurs, or the span's end.
static inline const char *span_find(Span span, const char *needle)
{
    const char *found = memmem(span.start, span_length(span), needle, strlen(needle));
    return found ? found : span.end;
}

static inline bool span_contains(Span span, const char *needle)
{
    return span_find(span, needle) != span.end;
}

// Removes `prefix` if the span starts with it.
static inline bool span_take(Span *span, const char *prefix)
{
    bool present = span_starts_with(*span, prefix);
    if (present)
        span->start += strlen(prefix);
    return present;
}

// Removes and returns the leading bytes that `belongs` accepts.
static inline Span span_take_while(Span *span, bool (*belongs)(char))
{
    const char *start = span->start;
    while (span->start < span->end && belongs(*span->start))
        span->start++;
    return (Span){start, span->start};
}

// Removes the first line and returns it without its newline.
static inline Span span_take_line(Span *span)
{
    Span line = {span->start, span_find(*span, "\n")};
    span->start = line.end + (line.end < span->end);
    return line;
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool is_decimal_digit(char byte)
{
    return g_ascii_isdigit(byte);
}

static inline bool is_identifier_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

static inline void span_skip_blanks(Span *span)
{
    span_take_while(span, is_blank);
}

static inline Span span_trim_end(Span span)
{
    while (span.end > span.start && is_blank(span.end[-1]))
        span.end--;
    return span;
}

static inline Span span_trim(Span span)
{
    span_skip_blanks(&span);
    return span_trim_end(span);
}
