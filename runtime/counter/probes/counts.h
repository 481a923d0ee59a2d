// The counts of each context.
//
// Translated code counts into a *live* array, which has a word for each slot of the context's
// sheet. Settling moves all live counts to the much smaller *kept* lists, or drops them while
// counting is off, and frees the arrays. It costs in proportion to what ran since the last time.
#pragma once

#include "arch/arch.h"
#include "probes/tree.h"

// The first word of a live array.
typedef struct {
    NodeId context; // first, so that slot 0 passes for a link
    uint32_t sheet;
} CountsHeader;

// A count, which corrections can make negative, shifted left by 16 bits, plus its slot.
typedef int64_t KeptCount;

static inline uint32_t kept_slot(KeptCount kept)
{
    return kept & UINT16_MAX;
}

static inline int64_t kept_value(KeptCount kept)
{
    return kept >> 16;
}

static inline NodeId counts_current_id(void)
{
    return ((const CountsHeader *)gate_probe_value)->context;
}

// The context that is running.
static inline Node *counts_current(void)
{
    return node_at(counts_current_id());
}

static inline uint64_t *counts_array_of(const Node *context)
{
    return (uint64_t *)(uint64_t)context->counters;
}

void counts_init(void);
void counts_set_current(Node *context);

// Let translated code call through the link, or return through it, without asking.
void counts_wake_call(Node *link);
void counts_wake_return(Node *link);

// After counts_wake_call(): counts a call through the link, and enters its context.
static inline void counts_follow(Node *link)
{
    Node *to = node_at(link->to);
    bool stays_asleep = link->target & NODE_ASLEEP; // as some provisional links do
    link->kept_calls += stays_asleep;
    (stays_asleep ? to : link)->calls++;
    gate_probe_value = counts_array_of(to);
}

// To be called with the sheet's old capacity, after a slot has been added to it.
void counts_follow_sheet(Sheet *sheet, uint32_t old_capacity);

void counts_set_keeping(bool keeps);
void counts_settle(void);
bool counts_need_settling(void);
// Lets more be live before that, up to a bound.
void counts_allow_more(void);

// The nodes that have kept counts or calls.
const NodeId *counts_holders(size_t *count);
const KeptCount *counts_kept(const Node *context);
size_t counts_kept_size(void);

// Moving leaves `from` with nothing, and is complete after counts_end_moves().
void counts_move_costs(Node *from, Node *to);
void counts_move_calls(Node *from, Node *to);
void counts_end_moves(void);

void counts_clear_kept(void);
