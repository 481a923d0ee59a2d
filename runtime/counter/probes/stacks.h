// The probe of --profile: how often each block ran under each call stack.
//
// The probe's register points to the counters of the running context (tree.h), so a block counts
// itself with one instruction. A call finds its link in a word among those counters, where the last
// call from that site left it, and a return finds it in the shadow of the stack (returns.h). Either
// checks the link against what it knows, and asks the engine if it does not fit.
//
// Whenever a block runs, the running context is in that block's sheet (places.h). Every way from
// one sheet to another sees to that, so no counter is ever out of bounds, whatever a program does.
// A copied leaf (leaf.h) has no context. It counts in its caller's, in slots that name its call.
#pragma once

#include "core/probe.h"
#include "probes/counts.h"

// `clock` dates generated code.
const Probe *stacks_probe(uint64_t (*clock)(void));

// The rest is for the model of cycles, whose events count under the running stack.

// Spares an instruction with many events the search for its counters. It starts zeroed.
typedef struct {
    uint32_t place, sheet;
    uint16_t miss_slot; // counts its misses, and the next their ticks
    uint16_t event_slot;
    uint8_t event; // the latest other one
} Account;

// The code with which a block counts itself.
typedef struct {
    uint32_t start;
    uint16_t instructions;
    uint8_t freedom;
} Increment;

Increment stacks_latest_increment(void);
// Gives the block a new counter, for which its last instruction takes so many more ticks.
void stacks_recount(const Block *block, Increment increment, uint8_t more_ticks);

// The Place in a copied leaf that the model has been called about, or else 0.
extern uint32_t stacks_copy;

// These go around a call of the model about the instruction at `address`.
void stacks_emit_before_model(uint64_t address);
void stacks_emit_after_model(void);

void stacks_add_event(Place *place, RecordEvent event, unsigned system_call, int64_t amount);
// Gives the offset, from the probe's register, of a word that the block's own code may add to.
int32_t stacks_place_event(const Block *block, uint64_t address, RecordEvent event);

// For an account's first event of a kind, and those in a copied leaf or in a block that began in
// another sheet.
void stacks_charge_rarely(Account *account, uint64_t address, RecordEvent event, int64_t amount);
void stacks_add_rare_miss(Account *account, uint64_t address, RecordEvent miss, RecordEvent cost,
                          int64_t ticks);

static inline bool stacks_is_running_in(const Account *account)
{
    return ((const CountsHeader *)gate_probe_value)->sheet == account->sheet && !stacks_copy;
}

static inline void stacks_charge(Account *account, uint64_t address, RecordEvent event,
                                 int64_t amount)
{
    if (stacks_is_running_in(account) && account->event == event)
        gate_probe_value[account->event_slot] += amount;
    else
        stacks_charge_rarely(account, address, event, amount);
}

static inline void stacks_add_miss(Account *account, uint64_t address, RecordEvent miss,
                                   RecordEvent cost, int64_t ticks)
{
    if (!stacks_is_running_in(account) || !account->miss_slot) {
        stacks_add_rare_miss(account, address, miss, cost, ticks);
        return;
    }
    gate_probe_value[account->miss_slot]++;
    gate_probe_value[account->miss_slot + 1] += ticks;
}

// Makes that context the running one. The tree must not have been pruned since it ran.
static inline void stacks_switch_to(NodeId context)
{
    gate_probe_value = counts_array_of(node_at(context));
    if (!gate_probe_value)
        counts_set_current(node_at(context));
}
