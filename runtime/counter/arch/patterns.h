// Sequences of guest instructions that mean more than their parts.
#pragma once

#include "decode.h"

enum { PLT_STUB_BYTES = 16 };

// The slot that a PLT stub there jumps through, or 0; and how many instructions it has.
uint64_t pattern_plt_slot(uint64_t stub);
unsigned pattern_plt_length(uint64_t stub);

// For the unbound half of a PLT stub, the slot that holds the loader's resolver. Otherwise 0. It
// reads only from `start` to `end`.
uint64_t pattern_resolver_slot(uint64_t address, uint64_t start, uint64_t end);

// The slot that an indirect call or jump goes through, if its address is constant. Otherwise 0.
uint64_t pattern_branch_slot(uint64_t address, Shape shape);

// The shape of a client request that starts with an instruction of KIND_ROTATE, or else `shape`.
Shape pattern_client_request(uint64_t address, uint64_t limit, Shape shape);

// Go calls its routines that copy and clear memory with the frame pointer saved just below the
// return address. Whether this is one of the two instructions that name that word, in code that
// lies from `start` to `end`.
bool pattern_names_word_below_call(uint64_t address, Shape shape, uint64_t start, uint64_t end);

// Whether bytes that do not decode are no instruction on any processor, newer ones included.
bool pattern_is_undefined(uint64_t address);

// Whether the linker's filling between functions ends at `address`, given the bytes before it.
enum { PADDING_BYTES = 3 };
bool pattern_is_padding(uint64_t address, const uint8_t before[PADDING_BYTES]);

// Whether the stack pointer is aligned as at the start of a function.
bool pattern_is_entry_sp(uint64_t sp);
