#include "instrument/count/quantity.h"

#define L1_MISSES(weight)                                                                          \
    [EVENT_L1_INSTRUCTION_MISSES] = (weight), [EVENT_L1_READ_MISSES] = (weight),                   \
    [EVENT_L1_WRITE_MISSES] = (weight)
#define LL_MISSES(weight)                                                                          \
    [EVENT_LL_INSTRUCTION_MISSES] = (weight), [EVENT_LL_READ_MISSES] = (weight),                   \
    [EVENT_LL_WRITE_MISSES] = (weight)

static const Quantity INSTRUCTIONS[] = {{"instructions", {[EVENT_INSTRUCTIONS] = 1}}};

static const Quantity CACHE[MAX_QUANTITIES] = {
    {"estimated_cycles", {[EVENT_INSTRUCTIONS] = 1, L1_MISSES(10), LL_MISSES(100)}},
    {"l1_misses", {L1_MISSES(1)}},
    {"ll_misses", {LL_MISSES(1)}},
};

Quantities quantities_of(Mode mode)
{
    return mode == MODE_CACHE ? (Quantities){CACHE, G_N_ELEMENTS(CACHE)}
                              : (Quantities){INSTRUCTIONS, G_N_ELEMENTS(INSTRUCTIONS)};
}

int64_t quantity_value(const Quantity *quantity, const int64_t events[EVENT_COUNT])
{
    uint64_t value = 0;
    for (size_t event = 0; event < EVENT_COUNT; event++)
        value += (uint64_t)events[event] * quantity->weights[event];
    return value;
}
