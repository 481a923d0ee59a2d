// Call stacks as addresses, held in a prefix tree until they can be named. Generated code can be
// named only once its process has ended.
#pragma once

#include "symbol/jit_code.h"
#include "symbol/stack_builder.h"

typedef struct PerfStacks PerfStacks;
typedef uint32_t SiteId;

enum { SITE_NONE = 0 };

// Names will go into `profile`, which is borrowed.
PerfStacks *perf_stacks_new(Profile *profile);
void perf_stacks_free(PerfStacks *stacks);

// The stack in which `caller` calls an ELF address of `module`, or if that is NULL, a runtime
// address of generated code.
SiteId perf_stacks_push(PerfStacks *stacks, SiteId caller, Module *module, uint64_t address);

typedef const SourceFrame *GeneratedCodeFinder(uint64_t runtime_address, void *context);

// `find` is asked about generated code, and may answer differently each time.
StackId perf_stacks_name(PerfStacks *stacks, SiteId id, GeneratedCodeFinder *find, void *context);
