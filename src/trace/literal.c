#include "trace/literal.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 24 };

void literal_append_fixed(GString *out, uint64_t value, unsigned decimals)
{
    char digits[LONGEST_NUMBER], *end = digits + sizeof digits, *at = end;
    for (unsigned i = 0; i < decimals; i++, value /= 10)
        *--at = '0' + value % 10;
    if (decimals)
        *--at = '.';
    do
        *--at = '0' + value % 10;
    while (value /= 10);
    literal_append(out, at, end - at);
}

void literal_append_unsigned(GString *out, uint64_t value)
{
    literal_append_fixed(out, value, 0);
}

void literal_append_signed(GString *out, int64_t value)
{
    if (value < 0)
        g_string_append_c(out, '-');
    literal_append_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

// Most numbers in programs have few decimals, and printf is slow.
static bool append_short_decimal(GString *out, double value, bool is_single)
{
    double scale = 1, size = fabs(value);
    for (unsigned decimals = 0; decimals <= 3 && size < (is_single ? 1e6 : 1e12); decimals++) {
        double scaled = round(size * scale), back = scaled / scale;
        if (is_single ? (float)back == (float)size : back == size) {
            literal_append_text(out, signbit(value) ? "-" : "");
            literal_append_fixed(out, (uint64_t)scaled, decimals);
            return true;
        }
        scale *= 10;
    }
    return false;
}

void literal_append_real(GString *out, double value, bool is_single, bool is_json)
{
    if (!isfinite(value)) {
        const char *name = isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
        g_string_append_printf(out, is_json ? "\"%s\"" : "%s", name);
        return;
    }
    if (append_short_decimal(out, value, is_single))
        return;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(text, sizeof text, "%.*g", digits, value);
        double back = g_ascii_strtod(text, NULL);
        if (is_single ? (float)back == (float)value : back == value)
            break;
    }
    g_string_append(out, text);
}

void literal_append_long_real(GString *out, long double value, bool is_json)
{
    if (!isfinite(value) || value == 0) {
        literal_append_real(out, (double)value, false, is_json);
        return;
    }
    char text[2 * LONGEST_NUMBER];
    for (int digits = DBL_DIG; digits <= LDBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, value);
        if (strtold(text, NULL) == value)
            break;
    }
    g_string_append_printf(out, is_json && !isnormal((double)value) ? "\"%s\"" : "%s", text);
}

static void append_escape(GString *out, uint8_t byte, bool is_json)
{
    static const char SPECIAL[] = "\"\\\n\t\r", LETTERS[] = "\"\\ntr",
                      DIGITS[] = "0123456789abcdef";
    const char *special = byte ? strchr(SPECIAL, byte) : NULL;
    g_string_append_c(out, '\\');
    if (special) {
        g_string_append_c(out, LETTERS[special - SPECIAL]);
        return;
    }
    literal_append_text(out, is_json ? "u00" : "x");
    g_string_append_c(out, DIGITS[byte >> 4]);
    g_string_append_c(out, DIGITS[byte & 0xf]);
}

// The size of the character at `at` if it may stand for itself, otherwise 0.
static size_t plain_size(const char *start, const char *at, const char *end, bool is_binary,
                         bool is_json)
{
    uint8_t byte = *at;
    if (byte < 0x80) {
        // GitHub's runner obeys "##[" anywhere in a line.
        bool ends_marker = byte == '[' && at - start >= 2 && at[-1] == '#' && at[-2] == '#';
        return byte >= ' ' && byte != 0x7f && byte != '"' && byte != '\\' && !ends_marker;
    }
    gunichar character = is_binary ? 0 : g_utf8_get_char_validated(at, end - at);
    bool is_shown = g_unichar_validate(character) && !g_unichar_iscntrl(character) &&
                    (is_json || !text_reorders(character));
    return is_shown ? (size_t)(g_utf8_next_char(at) - at) : 0;
}

void literal_append_string(GString *out, const void *bytes, size_t size, bool is_binary,
                           bool is_json)
{
    const char *start = size ? bytes : "", *end = start + size, *plain = start;
    g_string_append_c(out, '"');
    for (const char *at = start; at < end;) {
        size_t step = plain_size(start, at, end, is_binary, is_json);
        if (step) {
            at += step;
            continue;
        }
        literal_append(out, plain, at - plain);
        // JSON names a control character above ASCII by its number, which is its second byte.
        at += is_json && !is_binary && *at == '\xc2' && at + 1 < end && (at[1] & 0xe0) == 0x80;
        append_escape(out, *at, is_json);
        plain = ++at;
    }
    literal_append(out, plain, end - plain);
    g_string_append_c(out, '"');
}
