// Keeps the hottest machine code in a profile, as text, so that it can be shown when the binaries
// are long gone.
#pragma once

#include "symbol/stack_builder.h"

typedef struct HotCode HotCode;

HotCode *hot_code_new(void);
void hot_code_free(HotCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HotCode, hot_code_free)

// A block of that many instructions ran `count` times. Blocks may overlap and repeat.
void hot_code_add(HotCode *code, Module *module, uint64_t elf_address, uint32_t instructions,
                  int64_t count);
// Adds the instructions that ran in the costliest functions to the builder's profile.
void hot_code_finish(HotCode *code, StackBuilder *builder, Profile *profile);
