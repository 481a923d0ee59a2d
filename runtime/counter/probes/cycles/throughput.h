// What instructions cost when nothing misses: the time of the busiest unit, from one branch to the
// next, and a small share of each one's latency.
//
// The translator also ends a block where another branch leads in, or where a run grows too long.
// So that this changes no price, an instruction costs what it adds to those up to the next branch.
#pragma once

#include "core/model.h"
#include "probes/cycles/prices.h"

typedef struct {
    uint32_t busy_ticks[UNITS];
    uint32_t ticks; // the most of those
} Workload;

// Returns the instruction's ticks.
int workload_add(Workload *workload, const Effects *effects);

void throughput_init(void);
void throughput_forget(void);
// Returns the block's ticks. `effects` are those of its instructions.
unsigned throughput_price(const Run *run, const Block *block, const Instruction *first,
                          const Instruction *last, const Effects *effects);
// The ticks of each instruction of a block that has been priced.
const uint8_t *throughput_of(const Block *block);
unsigned throughput_of_whole(const Block *block);

// A probe may come to count a block's last instruction with more ticks, as a taken branch has.
void throughput_note_recount(const Block *block, uint8_t more_ticks);
unsigned throughput_as_counted(const Block *block, size_t index);
