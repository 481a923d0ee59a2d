// A leaf is a short function that has no branch and never mentions the stack pointer, as an
// accessor is. It can only return to its caller, so it is copied there and needs no lookup.
#pragma once

#include "core/run.h"

enum { LEAF_MAX_INSTRUCTIONS = 12 };

typedef struct {
    int count; // with its return; 0 if the function is no leaf
    Instruction instructions[LEAF_MAX_INSTRUCTIONS];
} Leaf;

void leaf_read(Leaf *leaf, uint64_t address);
