#include "base32.h"

// Five bytes make eight digits of five bits.
enum { GROUP_BYTES = 5, GROUP_DIGITS = 8 };

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

static size_t digits_for(size_t bytes)
{
    return (bytes * 8 + 4) / 5;
}

size_t base32_encoded_length(size_t size)
{
    return (size + GROUP_BYTES - 1) / GROUP_BYTES * GROUP_DIGITS;
}

static void encode_group(const uint8_t *bytes, size_t count, char *text)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < GROUP_BYTES; i++)
        bits = bits << 8 | (i < count ? bytes[i] : 0);
    for (size_t i = 0; i < GROUP_DIGITS; i++)
        text[i] = i < digits_for(count) ? ALPHABET[bits >> (35 - 5 * i) & 31] : '=';
}

void base32_encode(const uint8_t *bytes, size_t size, char *text)
{
    for (size_t done = 0; done < size; done += GROUP_BYTES, text += GROUP_DIGITS)
        encode_group(bytes + done, size - done < GROUP_BYTES ? size - done : GROUP_BYTES, text);
    *text = '\0';
}

static int digit_value(char digit)
{
    if (digit >= 'A' && digit <= 'Z')
        return digit - 'A';
    return digit >= '2' && digit <= '7' ? digit - '2' + 26 : -1;
}

// Returns how many bytes the group holds, or 0 if it is malformed.
static size_t decode_group(const char *text, uint8_t *bytes)
{
    size_t digits = GROUP_DIGITS;
    while (digits > 0 && text[digits - 1] == '=')
        digits--;
    uint64_t bits = 0;
    for (size_t i = 0; i < GROUP_DIGITS; i++) {
        int value = i < digits ? digit_value(text[i]) : 0;
        if (value < 0)
            return 0;
        bits = bits << 5 | (uint64_t)value;
    }

    size_t count = digits * 5 / 8;
    uint64_t unused = bits & ((UINT64_C(1) << 8 * (GROUP_BYTES - count)) - 1);
    if (digits_for(count) != digits || unused != 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(bits >> (32 - 8 * i));
    return count;
}

bool base32_decode(const char *text, size_t length, uint8_t *bytes, size_t *size)
{
    *size = 0;
    if (length % GROUP_DIGITS != 0)
        return false;
    for (size_t done = 0; done < length; done += GROUP_DIGITS) {
        size_t count = decode_group(text + done, bytes + *size);
        bool is_last = done + GROUP_DIGITS == length;
        if (count == 0 || (count < GROUP_BYTES && !is_last))
            return false;
        *size += count;
    }
    return true;
}
