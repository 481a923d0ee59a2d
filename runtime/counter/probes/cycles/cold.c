#include "probes/cycles/cold.h"

#include "probes/cycles/ledger.h"
#include "probes/cycles/prices.h"

enum { SHORTEST_BRANCH = 2 };

// A bit for each place where a branch could be, by the low 32 bits of its address; or NULL.
static uint8_t *has_run;

void cold_init(void)
{
    if (options.start.instrumenting && !options.late)
        has_run = host_reserve(4 * GIBIBYTE / SHORTEST_BRANCH / 8, PAGE_BYTES);
}

void cold_note_branch(uint64_t address)
{
    uint32_t index = (uint32_t)address / SHORTEST_BRANCH;
    if (!has_run || has_run[index / 8] >> index % 8 & 1)
        return;
    has_run[index / 8] |= 1 << index % 8;
    if (probe)
        stacks_add_event(place_for_function(address), RECORD_THROUGHPUT_TICKS, 0, TICKS(FIRST_RUN));
    else
        ledger_totals[RECORD_THROUGHPUT_TICKS] += TICKS(FIRST_RUN);
}
