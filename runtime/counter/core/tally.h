// The running count, and Callgrind's client requests, which divide it into parts.
#pragma once

#include "arch/arch.h"
#include "base/options.h"
#include "core/cache.h"

typedef enum {
    REQUEST_RUNNING_ON_VALGRIND = 0x1001,
    REQUEST_DUMP = 0x43540000,
    REQUEST_ZERO,
    REQUEST_TOGGLE_COLLECT,
    REQUEST_DUMP_AT,
    REQUEST_START,
    REQUEST_STOP,
    REQUEST_SKIP_OBJECT,
} TallyRequest;

// gate_totals count on from this.
extern uint64_t tally_base;

static inline uint64_t tally_sum(size_t totals_in_use)
{
    uint64_t executed = tally_base;
    for (size_t i = 0; i < totals_in_use; i++)
        executed += gate_totals[i];
    return executed;
}

// Everything this process has run, whether counted or not.
static inline uint64_t tally_executed(void)
{
    return tally_sum(GATE_TOTALS);
}

// On the way out of translated code; and, negated, on the way in.
void tally_add_pending(Pending pending);

// Starts this process's record, at start-up or in a forked child.
void tally_begin(const Inheritance *start);
void tally_bequeath(Inheritance *inheritance);

// Brings the record's header up to date.
void tally_publish(void);

void tally_end_part(RecordPartKind kind);

// Writes the last part. If exec then fails, counting goes on after tally_reopen().
void tally_finish(void);
void tally_reopen(void);

// Moves everything to the first total, by which a thread's turn ends.
void tally_gather_totals(void);

// Makes the first total outgrow 32 bits after this many more instructions.
void tally_start_quantum(uint32_t instructions);

// Each thread has its own state of TOGGLE_COLLECT; these are the running thread's.
bool tally_is_collecting(void);
void tally_set_collecting(bool collects);

// For the requests from REQUEST_DUMP to REQUEST_STOP. `name` is that of a dumped part.
void tally_obey(TallyRequest request, const char *name);

// Carries out the guest's request, whose words are at `address`.
uint64_t tally_answer_request(uint64_t address, uint64_t default_answer);
