// Follows Steps through the program's memory, trusting no pointer and no length. Every walk ends
// soon: each step that repeats adds an item, and there is room for WALK_MAX_BYTES of them.
#pragma once

#include "recording.h"
#include "shim.h"

// Writes the items of a CAPTURE_WALK, and returns their size.
size_t walk_write(uint8_t *out, const Capture *capture, const TareCall *call,
                  const Control *control, bool is_exit);
