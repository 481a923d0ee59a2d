// Formats that spell out every stack grow with the square of the depth, so their size is limited.
#pragma once

#include "base/error.h"

static inline bool check_output_size(double bytes, GError **error)
{
    return bytes <= 0x1p30 ||
           fail(error, TARE_ERROR_BAD_DATA,
                "the stacks would take more than the limit of 1 GiB in this format; use --to "
                "callgrind, or keep fewer with --focus");
}
