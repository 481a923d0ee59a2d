// Keeps timing within its budget, and draws the order of the sides.
#pragma once

#include "schedule/turn.h"

typedef struct Pace Pace;

// The budget starts now. `clock_us` is NULL for the real clock, and `seed` 0 for a fresh order.
Pace *pace_new(int64_t budget_ms, const int64_t *clock_us, uint32_t seed);
void pace_free(Pace *pace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pace, pace_free)

// Those sides in random order. The next turn of the same kind has the opposite order, so that an
// advantage of going first cannot pass for a change.
Turn pace_draw(Pace *pace, const SideList *sides, Sampling sampling);

// Call after each turn.
void pace_count_turn(Pace *pace);
size_t pace_turn_count(const Pace *pace);
// How many more turns the budget is likely to hold.
size_t pace_turns_left(const Pace *pace);
int64_t pace_spent_ms(const Pace *pace);
void pace_set_budget(Pace *pace, int64_t budget_ms);
