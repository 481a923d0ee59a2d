// Numbers and strings as they appear in a trace, in C's notation or in JSON's.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// g_string_append_len() without the call, which a long trace would make a hundred million times.
static inline void literal_append(GString *out, const char *text, size_t length)
{
    if (out->len + length >= out->allocated_len) {
        g_string_append_len(out, text, length);
        return;
    }
    memcpy(out->str + out->len, text, length);
    out->len += length;
    out->str[out->len] = '\0';
}

static inline void literal_append_text(GString *out, const char *text)
{
    literal_append(out, text, strlen(text));
}

void literal_append_unsigned(GString *out, uint64_t value);
void literal_append_signed(GString *out, int64_t value);
// 1234 as 1.234, with `decimals` 3.
void literal_append_fixed(GString *out, uint64_t value, unsigned decimals);
// With the fewest digits that give the value back. JSON gets infinities and NaN as strings.
void literal_append_real(GString *out, double value, bool is_single, bool is_json);
// Beyond a double's range, JSON gets a string too, since its readers would make it 0 or infinite.
void literal_append_long_real(GString *out, long double value, bool is_json);

// Quoted, on one line, and safe on a terminal and in a CI log. Valid UTF-8 stays as it is unless
// `is_binary`. JSON has no bytes, so there the others become U+0080 to U+00FF.
void literal_append_string(GString *out, const void *bytes, size_t size, bool is_binary,
                           bool is_json);
