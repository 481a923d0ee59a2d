// Base32 with padding, as in RFC 4648.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Without the NUL.
size_t base32_encoded_length(size_t size);
// `text` has room for that many characters and a NUL.
void base32_encode(const uint8_t *bytes, size_t size, char *text);
// `bytes` has room for length / 8 * 5. Fails on anything that base32_encode() would not write.
bool base32_decode(const char *text, size_t length, uint8_t *bytes, size_t *size);
