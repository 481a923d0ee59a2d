#include "probes/cycles/misses.h"

enum { SHORTEST_FORESEEN_INSTRUCTIONS = 36 };

static MissChain chain = {&chain.first};

// What is pending at a branch is the same each time, and so changes no distance's repeating.
void misses_add(Site *site, int64_t cycles)
{
    if (!miss_was_foreseen(&chain, &site->branch.foresight, site_number(site), ledger_booked(),
                           SHORTEST_FORESEEN_INSTRUCTIONS))
        miss_charge(site, cycles);
}

void misses_forget(void)
{
    chain = (MissChain){&chain.first};
}
