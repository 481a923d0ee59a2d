// Lines and words of a text file, in place. Profiles can be gigabytes, so nothing is copied.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// The bytes from `at` up to `end`.
typedef struct {
    const char *at, *end;
} Span;

typedef struct {
    Span rest;
    size_t number;     // of the line last returned, from 1
    bool unterminated; // that line had no newline after it
} Lines;

static inline size_t span_length(Span span)
{
    return span.end - span.at;
}

static inline bool span_is_empty(Span span)
{
    return span.at == span.end;
}

static inline bool span_has_prefix(Span span, const char *prefix)
{
    return span_length(span) >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

static inline bool span_equals(Span span, const char *text)
{
    return span_length(span) == strlen(text) && span_has_prefix(span, text);
}

static inline bool span_contains(Span span, const char *text)
{
    return span.at && memmem(span.at, span_length(span), text, strlen(text)) != NULL;
}

// Removes `prefix` if it is there.
static inline bool span_take_prefix(Span *span, const char *prefix)
{
    if (!span_has_prefix(*span, prefix))
        return false;
    span->at += strlen(prefix);
    return true;
}

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline void span_skip_blanks(Span *span)
{
    while (span->at < span->end && is_blank(*span->at))
        span->at++;
}

// Line ends too.
static inline void span_skip_space(Span *span)
{
    while (span->at < span->end && g_ascii_isspace(*span->at))
        span->at++;
}

static inline void span_drop_final_blanks(Span *span)
{
    while (span->at < span->end && (is_blank(span->end[-1]) || span->end[-1] == '\r'))
        span->end--;
}

// Empty when there is none left.
static inline Span span_take_word(Span *span)
{
    span_skip_blanks(span);
    const char *start = span->at;
    while (span->at < span->end && !is_blank(*span->at))
        span->at++;
    return (Span){start, span->at};
}

// Removes leading digits in base 10 or 16. False if there are none, or too many for 64 bits.
static inline bool span_take_digits(Span *span, unsigned base, uint64_t *value)
{
    const char *start = span->at;
    for (*value = 0; span->at < span->end; span->at++) {
        unsigned digit = (unsigned)*span->at - '0';
        if (digit > 9 && base == 16)
            digit = g_ascii_xdigit_value(*span->at);
        if (digit >= base)
            break;
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return span->at > start;
}

// Whether all of it is one number.
static inline bool span_to_number(Span span, unsigned base, uint64_t *value)
{
    return span_take_digits(&span, base, value) && span_is_empty(span);
}

// As a C string, which lasts until `scratch` is used again.
static inline const char *span_text(Span span, GString *scratch)
{
    g_string_truncate(scratch, 0);
    return g_string_append_len(scratch, span.at, (gssize)span_length(span))->str;
}

// Skips a UTF-8 byte-order mark.
static inline Lines lines_over(const void *data, size_t size)
{
    const char *text = size ? data : "";
    Lines lines = {.rest = {text, text + size}};
    span_take_prefix(&lines.rest, "\xef\xbb\xbf");
    return lines;
}

// The next line, without the blanks and the LF or CRLF that end it.
static inline bool lines_next(Lines *lines, Span *line)
{
    if (span_is_empty(lines->rest))
        return false;
    const char *newline = memchr(lines->rest.at, '\n', span_length(lines->rest));
    *line = (Span){lines->rest.at, newline ?: lines->rest.end};
    span_drop_final_blanks(line);
    lines->rest.at = newline ? newline + 1 : lines->rest.end;
    lines->unterminated = !newline;
    lines->number++;
    return true;
}
