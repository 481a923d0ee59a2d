#include "probes/cycles/ledger.h"

#include "base/output.h"

_Alignas(64) uint64_t ledger_clocks[4];
uint64_t ledger_totals[RECORD_EVENTS];
uint32_t ledger_lag;

static uint64_t settled[RECORD_EVENTS];
static RecordEvents in_part;

void ledger_charge_at(uint64_t address, RecordEvent event, unsigned system_call, int64_t amount)
{
    ledger_totals[event] += amount;
    if (probe && amount)
        stacks_add_event(place_at(address), event, system_call, amount);
}

void ledger_emit_wait(const Block *block, uint64_t address, int32_t ticks, bool flags_are_free)
{
    emit_model_add(&ledger_totals[RECORD_LATENCY_TICKS], ticks, flags_are_free);
    if (probe && ticks)
        emit_probe_add(stacks_place_event(block, address, RECORD_LATENCY_TICKS), ticks,
                       flags_are_free ? FREE_FLAGS : FREE_NOTHING);
}

void ledger_settle(bool keeps)
{
    for (size_t event = 0; event < RECORD_EVENTS; event++) {
        uint64_t total =
            ledger_totals[event] + (event == RECORD_THROUGHPUT_TICKS ? ledger_clocks_sum() : 0);
        in_part.totals[event] += keeps ? total - settled[event] : 0;
        settled[event] = total;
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
