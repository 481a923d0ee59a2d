// The limits that several formats share. docs/profiles.md states them all.
#pragma once

#include "base/error.h"

// For text that is decoded or parsed whole, which takes several times its size in memory.
static inline bool check_text_size(size_t bytes, const char *kind, const char *cure, GError **error)
{
    enum { MOST_MIB = 512 };
    return bytes <= (size_t)MOST_MIB << 20 ||
           fail(error, TARE_ERROR_BAD_DATA, "larger than the limit of %d MiB for %s; %s", MOST_MIB,
                kind, cure);
}

// Formats that spell out every stack grow with the square of the depth.
static inline bool check_output_size(double bytes, GError **error)
{
    return bytes <= 0x1p30 ||
           fail(error, TARE_ERROR_BAD_DATA,
                "the stacks would take more than the limit of 1 GiB in this format; use --to "
                "callgrind, or keep fewer with --focus");
}
