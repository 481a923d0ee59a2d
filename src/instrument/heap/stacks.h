// Turns the recorder's tree of return addresses into a profile.
#pragma once

#include "alloc/table.h"
#include "model/profile.h"
#include "symbol/jit_files.h"
#include "symbol/jvm_methods.h"

typedef struct {
    ModuleSet *modules;
    JitFiles *jit_files;
    JvmMethods *methods;
    Diagnostics *diagnostics;
} StackNames;

// Each allocation is charged to the innermost function that is not part of a language's standard
// library: one that pushes onto a vector, rather than the vector's allocator.
Profile *allocation_stacks_read(const AllocTable *table, uint32_t window, StackNames names);
