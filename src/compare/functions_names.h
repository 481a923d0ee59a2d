// The parts of a function's name that stay the same from build to build and from run to run.
#pragma once

#include "model/profile.h"

// Whether its name is a bare address, or one in its binary such as "libm.so+0x1a40".
bool function_is_nameless(const Function *function);

// Without Rust's hashes, the suffixes of clones and symbol versions, an offset, a JIT's tier and
// position, the numbers of the JVM's lambdas and a sampler's line. Code known only by address is
// named after its binary.
char *function_stable_name(const Function *function);

// Without parameters and template arguments: "ns::List::add" for "ns::List<int>::add(int) const".
char *function_bare_name(const char *name);
