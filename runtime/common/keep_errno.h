// KEEP_ERRNO at the top of a block puts errno back when the block is left.
#pragma once

#include <errno.h>

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno
