// Bracket expressions, such as [^a-z[:digit:]], as sets of bytes.
#pragma once

#include "check/span.h"

#include <stdint.h>

typedef struct {
    uint64_t words[4];
} ByteSet;

static inline bool byte_set_has(const ByteSet *set, uint8_t byte)
{
    return set->words[byte / 64] >> (byte % 64) & 1;
}

// What "." matches: anything but a newline.
ByteSet byte_set_any(void);

// `rest` starts after the "[" and is left after the "]".
bool bracket_parse(Span *rest, bool ignore_case, ByteSet *set, GError **error);
