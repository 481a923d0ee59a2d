#include "probes/cycles/ledger.h"

#include "base/output.h"

uint64_t ledger_totals[RECORD_EVENTS];
uint32_t ledger_lag;

// Several keep the additions independent.
static _Alignas(64) uint64_t block_ticks[4];
static uint64_t settled[RECORD_EVENTS];
static RecordEvents in_part;

void ledger_charge_at(uint64_t address, RecordEvent event, unsigned system_call, int64_t amount)
{
    if (!probe)
        ledger_totals[event] += amount;
    else if (amount)
        stacks_add_event(place_at(address), event, system_call, amount);
}

void ledger_emit_charge(const Block *block, uint64_t address, RecordEvent event, int32_t ticks,
                        bool flags_are_free)
{
    Freedom freedom = flags_are_free ? FREE_FLAGS : FREE_NOTHING;
    if (!probe)
        emit_add(&ledger_totals[event], ticks, freedom);
    else if (ticks)
        emit_probe_add(stacks_place_event(block, address, event), ticks, freedom);
}

void ledger_emit_blocks(int32_t ticks, Freedom freedom)
{
    static size_t turn;
    if (!probe)
        emit_add(&block_ticks[turn++ % COUNT_OF(block_ticks)], ticks, freedom);
}

void ledger_add_blocks(int32_t ticks)
{
    if (!probe)
        block_ticks[0] += ticks;
}

void ledger_add_placed(RecordEvent event, int64_t amount)
{
    in_part.totals[event] += amount;
}

void ledger_settle(bool keeps)
{
    for (size_t i = 0; i < COUNT_OF(block_ticks); i++) {
        ledger_totals[RECORD_THROUGHPUT_TICKS] += block_ticks[i];
        block_ticks[i] = 0;
    }
    for (size_t event = 0; event < RECORD_EVENTS; event++) {
        in_part.totals[event] += keeps ? ledger_totals[event] - settled[event] : 0;
        settled[event] = ledger_totals[event];
    }
}

void ledger_write_part(void)
{
    output_write(RECORD_TOTALS, &in_part, sizeof in_part);
}

void ledger_begin_part(void)
{
    in_part = (RecordEvents){0};
}
