// Worlds. The engine fixes everything that chance decides, so that a count repeats; but then a
// count can owe something to what was fixed. Another world fixes it all differently, and as firmly.
#pragma once

#include "base/host.h"

// What --layout-world moves.
typedef enum {
    WORLD_IMAGE,
    WORLD_LIBRARIES,
    WORLD_HEAP,
    WORLD_MAPPINGS,
    WORLD_STACK,
    WORLD_STRINGS,
    WORLD_QUANTUM,
} WorldPlace;

// A multiple of `alignment`, which is a power of two, below `limit`. It is 0 in world 0.
uint64_t world_offset(WorldPlace place, uint64_t limit, uint64_t alignment);

// How much earlier the clocks start in this --random-world, since programs take seeds from them.
uint64_t world_clock_shift_ns(void);

// One number from two, with no pattern that matters here. It keeps nothing secret.
uint64_t world_mix(uint64_t first, uint64_t second);
