// Reads the frames that harness/protocol.h describes.
#pragma once

#include "base/cursor.h"
#include "harness/protocol.h"

enum { WIRE_LARGEST_FRAME = 1 << 20, WIRE_MOST_BENCHMARKS = 100000 };

typedef enum { WIRE_FRAME, WIRE_INCOMPLETE, WIRE_BAD_LENGTH } WireStatus;

// Moves `stream` on only if it starts with a whole frame.
static inline WireStatus wire_next_frame(Cursor *stream, uint32_t *tag, Cursor *fields)
{
    Cursor rest = *stream;
    uint32_t length = cursor_u32(&rest);
    if (!rest.overrun && (length < sizeof *tag || length > WIRE_LARGEST_FRAME))
        return WIRE_BAD_LENGTH;
    *fields = cursor_take(&rest, length);
    if (rest.overrun)
        return WIRE_INCOMPLETE;
    *tag = cursor_u32(fields);
    *stream = rest;
    return WIRE_FRAME;
}

// Up to its first NUL, if it has one; "" after an overrun.
static inline char *wire_text(Cursor *fields)
{
    Cursor text = cursor_take(fields, cursor_u64(fields));
    return g_strndup(text.left ? (const char *)text.at : "", text.left);
}

static inline double wire_double(Cursor *fields)
{
    uint64_t bits = cursor_u64(fields);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
