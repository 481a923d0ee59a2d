// The sum of each RecordEvent, and under a probe where each happened.
#pragma once

#include "probes/cycles/sites.h"
#include "probes/stacks.h"

// Blocks add their throughput to these; several keep the additions independent.
extern uint64_t ledger_clocks[4];
extern uint64_t ledger_totals[RECORD_EVENTS];

// The ticks of throughput so far. Distances by it do not depend on what was charged for misses.
static inline uint64_t ledger_now(void)
{
    return ledger_clocks[0] + ledger_clocks[1] + ledger_clocks[2] + ledger_clocks[3];
}

static inline void ledger_charge(Site *site, RecordEvent event, int64_t amount)
{
    ledger_totals[event] += amount;
    if (probe)
        stacks_add_event(site->place ?: (site->place = place_at(site->address)), event, 0, amount);
}

// For an instruction without a Site. `system_call` is as in a RecordBlock.
void ledger_charge_at(uint64_t address, RecordEvent event, unsigned system_call, int64_t amount);
void ledger_emit_wait(const Block *block, uint64_t address, int32_t ticks, bool flags_are_free);

void ledger_settle(bool keeps);
void ledger_write_part(void);
void ledger_begin_part(void);
