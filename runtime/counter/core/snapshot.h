// The translations of one process, as a file that another can take over.
//
// The file lists the sources of its translations, and has a digest of each of its parts. It is used
// only if it is whole and every source is the same in the new process, so nothing has to be known
// about where it came from, except that the same engine made it under the same options.
#pragma once

#include "base/host.h"

// 0 if the present translations cannot be handed on.
size_t snapshot_size(void);
bool snapshot_write(int descriptor);

// Replaces all translations, as a flush would. Returns false if the file's sources do not hold, as
// they may later; and true if it has been taken, or will never be of use.
bool snapshot_read(int descriptor, size_t file_size);

// Whether so many blocks are enough more than `others` to repay writing or reading them.
static inline bool snapshot_is_larger(size_t blocks, size_t others)
{
    return blocks > others + others / 8 + 256;
}
