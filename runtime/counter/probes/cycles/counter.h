// A two-bit counter, which predicts a conditional branch.
#pragma once

#include "base/host.h"

// It agrees with an outcome if it has the bit of the counter that is sure of that.
enum {
    UNKNOWN,
    SURELY_TAKEN,
    SURELY_NOT,
    IN_LONG_LOOP = 4, // is as sure as SURELY_TAKEN, but has each trip looked at
    PROBABLY_TAKEN = 4 | SURELY_TAKEN,
    PROBABLY_NOT = 4 | SURELY_NOT,
};

static inline uint8_t counter_train(uint8_t counter, bool taken)
{
    static const uint8_t NEXT[][2] = {
        [UNKNOWN] = {PROBABLY_NOT, PROBABLY_TAKEN},
        [SURELY_NOT] = {SURELY_NOT, PROBABLY_NOT},
        [PROBABLY_NOT] = {SURELY_NOT, PROBABLY_TAKEN},
        [PROBABLY_TAKEN] = {PROBABLY_NOT, SURELY_TAKEN},
        [SURELY_TAKEN] = {PROBABLY_TAKEN, SURELY_TAKEN},
        [IN_LONG_LOOP] = {PROBABLY_TAKEN, SURELY_TAKEN},
    };
    return NEXT[counter][taken];
}

static inline bool counter_says_taken(uint8_t counter)
{
    return !(counter & SURELY_NOT);
}
