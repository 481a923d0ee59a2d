// Linker names as their authors wrote them.
#pragma once

// Demangles Rust (without its hash) and C++ (with its parameters), and drops what compilers and
// linkers append to a copy of a function: ".cold", ".isra.0", ".llvm.123", "@@GLIBC_2.34". Any
// other name comes back unchanged. Never NULL.
char *demangle(const char *name);
