#include "base/world.h"

#include "base/options.h"

// The finaliser of SplitMix64.
static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

uint64_t world_mix(uint64_t first, uint64_t second)
{
    return scramble(scramble(first + 0x9e3779b97f4a7c15) + second);
}

uint64_t world_offset(WorldPlace place, uint64_t limit, uint64_t alignment)
{
    return options.layout_world ? world_mix(options.layout_world, place) % limit & -alignment : 0;
}

// Whole seconds for time(), but few, so that the date stays close to the real one.
uint64_t world_clock_shift_ns(void)
{
    uint64_t world = options.random_world;
    return world ? ((world - 1) % 7 + 1) * (SECOND_NS + SECOND_NS / 8) +
                       world_mix(world, 0) % (SECOND_NS / 1000)
                 : 0;
}
