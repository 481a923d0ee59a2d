// The machine code of one function on the two sides, as a diff.
#pragma once

#include "compare/functions_side.h"

typedef struct {
    const Instruction *instruction[SIDES]; // NULL on a side that lacks it
    const Instruction *shown;              // the head's, if it has it
    const Frame *frame;                    // of that
} AssemblyRow;

// Of AssemblyRow, which borrow from the profiles. For a function that was only inlined, it is the
// code that it became in its callers. It is empty if a side has more than `most` instructions.
GArray *assembly_pair(const Sides *sides, uint32_t match, size_t most);
