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

#define MODELLED(event) [EVENT_MODELLED + RECORD_##event] = 1

static const Quantity CYCLES[] = {
    {METRIC_CYCLES,
     {MODELLED(THROUGHPUT_TICKS), MODELLED(LATENCY_TICKS), MODELLED(BRANCH_TICKS),
      MODELLED(MEMORY_TICKS), MODELLED(KERNEL_TICKS)},
     RECORD_TICKS_PER_CYCLE},
    {METRIC_BRANCH_MISSES, {MODELLED(BRANCH_MISSES)}},
    {METRIC_L1D_MISSES, {MODELLED(L1_MISSES)}},
    {METRIC_LLC_MISSES, {MODELLED(LAST_LEVEL_MISSES)}},
    {METRIC_SYSTEM_CALLS, {MODELLED(SYSTEM_CALLS)}},
    {METRIC_PAGE_FAULTS, {MODELLED(PAGE_FAULTS)}},
};

Quantities quantities_of(Mode mode)
{
    if (mode == MODE_CYCLES)
        return (Quantities){CYCLES, G_N_ELEMENTS(CYCLES)};
    return mode == MODE_CACHE ? (Quantities){CACHE, G_N_ELEMENTS(CACHE)}
                              : (Quantities){INSTRUCTIONS, G_N_ELEMENTS(INSTRUCTIONS)};
}

int64_t quantity_value(const Quantity *quantity, const int64_t events[EVENT_COUNT])
{
    uint64_t value = 0;
    for (size_t event = 0; event < EVENT_COUNT; event++)
        value += (uint64_t)(quantity->divisor ? events[event] / quantity->divisor : events[event]) *
                 quantity->weights[event];
    return value;
}
