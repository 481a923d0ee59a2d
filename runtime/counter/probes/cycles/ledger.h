// The sum of each RecordEvent. Under a probe, events go to where they happened instead, and the
// sums are of what the probe writes.
#pragma once

#include "core/tally.h"
#include "probes/cycles/sites.h"

extern uint64_t ledger_totals[RECORD_EVENTS];
extern uint32_t ledger_lag;

// The model's time is the count of instructions, so distances do not depend on what misses cost.
static inline uint64_t ledger_booked(void)
{
    return tally_sum(MODEL_TOTALS);
}

// For a stub that needs the time: says how many instructions are pending there.
static inline void ledger_emit_lag(int32_t instructions)
{
    emit_store_constant(&ledger_lag, (const void *)(int64_t)instructions);
}

static inline uint64_t ledger_now(void)
{
    return ledger_booked() + (int32_t)ledger_lag;
}

static inline void ledger_charge(Site *site, RecordEvent event, int64_t amount)
{
    if (probe)
        stacks_charge(&site->account, site->address, event, amount);
    else
        ledger_totals[event] += amount;
}

// One `miss`, which takes so many ticks of the kind `cost`. A site has misses of one kind only.
static inline void ledger_charge_miss(Site *site, RecordEvent miss, RecordEvent cost, int64_t ticks)
{
    if (probe) {
        stacks_add_miss(&site->account, site->address, miss, cost, ticks);
        return;
    }
    ledger_totals[miss]++;
    ledger_totals[cost] += ticks;
}

// For an instruction without a Site. `system_call` is as in a RecordBlock.
void ledger_charge_at(uint64_t address, RecordEvent event, unsigned system_call, int64_t amount);
void ledger_emit_charge(const Block *block, uint64_t address, RecordEvent event, int32_t ticks,
                        bool flags_are_free);

// The ticks of whole blocks, which a probe finds from its counts.
void ledger_emit_blocks(int32_t ticks, Freedom freedom);
void ledger_add_blocks(int32_t ticks);
void ledger_add_placed(RecordEvent event, int64_t amount);

void ledger_settle(bool keeps);
void ledger_write_part(void);
void ledger_begin_part(void);
