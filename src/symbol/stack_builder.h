// Puts resolved addresses on the stacks of a profile, interning each source frame only once.
#pragma once

#include "model/profile.h"
#include "symbol/module.h"

// The function that stands for generated code that has no name.
#define GENERATED_CODE_NAME "[generated code]"

typedef struct StackBuilder StackBuilder;

// It borrows the profile, and must not outlive the modules and generated code given to it.
StackBuilder *stack_builder_new(Profile *profile);
void stack_builder_free(StackBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackBuilder, stack_builder_free)

// Pushes the function at that address, then those inlined there.
StackId stack_builder_push_address(StackBuilder *builder, StackId caller, Module *module,
                                   uint64_t elf_address);
// The function that holds the address, whatever was inlined there: the callee of an edge.
FunctionId stack_builder_function(StackBuilder *builder, Module *module, uint64_t elf_address);
// The innermost frame at the address.
FrameId stack_builder_frame(StackBuilder *builder, Module *module, uint64_t elf_address);
// Pushes a function from jit_code_find(), or one named "[generated code]" for NULL.
StackId stack_builder_push_generated(StackBuilder *builder, StackId caller,
                                     const SourceFrame *frame);

// The frames that those two would push. The array lasts until the next call on the builder.
const FrameId *stack_builder_frames(StackBuilder *builder, Module *module, uint64_t address,
                                    size_t *count);
FrameId stack_builder_generated_frame(StackBuilder *builder, const SourceFrame *frame);
