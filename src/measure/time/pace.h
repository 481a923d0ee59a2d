// Keeps sampling within its budget, and draws the order of the sides.
#pragma once

#include "measure/time/turn.h"

typedef struct Pace Pace;

// The budget starts now. `clock_us` is NULL for the real clock and a fresh random order; with a
// clock of its own, the order is the same every time.
Pace *pace_new(int64_t budget_ms, const int64_t *clock_us);
void pace_free(Pace *pace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pace, pace_free)

// Both sides, in random order. Of two turns of one kind each side leads one, so that an advantage
// of going first cannot pass for a change.
Turn pace_pair(Pace *pace, Sampling sampling);
Turn pace_single(size_t side);

// Call after each turn.
void pace_count_turn(Pace *pace);
// How many more turns the budget is likely to hold.
size_t pace_turns_left(const Pace *pace);
int64_t pace_spent_ms(const Pace *pace);
