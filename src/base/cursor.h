// Bounds-checked reading of little-endian binary data. A read past the end yields zero or NULL
// and sets `overrun`, which stays set: read a whole record, then check once.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *at;
    size_t left;
    bool overrun;
} Cursor;

static inline Cursor cursor_over(const void *data, size_t size)
{
    return (Cursor){.at = data, .left = size};
}

static inline const uint8_t *cursor_bytes(Cursor *cursor, uint64_t size)
{
    if (cursor->overrun || size > cursor->left) {
        cursor->overrun = true;
        cursor->left = 0;
        return NULL;
    }
    const uint8_t *bytes = cursor->at;
    if (size)
        cursor->at += size;
    cursor->left -= size;
    return bytes;
}

// The next `size` bytes as a cursor of their own.
static inline Cursor cursor_take(Cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    return cursor->overrun ? (Cursor){.overrun = true} : cursor_over(bytes, size);
}

static inline uint64_t cursor_unsigned(Cursor *cursor, size_t width)
{
    uint64_t value = 0;
    const uint8_t *bytes = cursor_bytes(cursor, width);
    if (bytes)
        memcpy(&value, bytes, width);
    return GUINT64_FROM_LE(value);
}

static inline uint8_t cursor_u8(Cursor *cursor)
{
    return cursor_unsigned(cursor, 1);
}

static inline uint16_t cursor_u16(Cursor *cursor)
{
    return cursor_unsigned(cursor, 2);
}

static inline uint32_t cursor_u32(Cursor *cursor)
{
    return cursor_unsigned(cursor, 4);
}

static inline uint64_t cursor_u64(Cursor *cursor)
{
    return cursor_unsigned(cursor, 8);
}

// Unsigned LEB128, as protocol buffers use.
static inline uint64_t cursor_varint(Cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_bytes(cursor, UINT64_MAX);
    return 0;
}

// A NUL-terminated string, borrowed from the data.
static inline const char *cursor_string(Cursor *cursor)
{
    const uint8_t *end = cursor->left ? memchr(cursor->at, 0, cursor->left) : NULL;
    return (const char *)cursor_bytes(cursor, end ? (uint64_t)(end - cursor->at) + 1 : UINT64_MAX);
}
