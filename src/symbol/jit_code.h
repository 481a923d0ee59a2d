// The names of one process's generated code, from jitdumps and perf maps.
#pragma once

#include "base/diagnostics.h"
#include "symbol/module.h"

// For when the time of a sample is unknown: the last code put at an address wins.
#define JIT_LATEST UINT64_MAX

typedef struct JitCode JitCode;

JitCode *jit_code_new(void);
// For a process that started in `directory`, under which its Java sources are looked for.
JitCode *jit_code_new_in(const char *directory);
void jit_code_free(JitCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitCode, jit_code_free)

// Both keep whatever is whole, and copy what they need. Damage is a diagnostic.
void jit_code_add_dump(JitCode *code, const void *data, size_t size, Diagnostics *diagnostics);
void jit_code_add_map(JitCode *code, const void *data, size_t size, Diagnostics *diagnostics);

// The function that was at a runtime address at a CLOCK_MONOTONIC time, or NULL. Its name leaves
// out the compiler tier, so that all versions of a function are one. Its line is 0 unless the
// runtime tells that of this very address.
const SourceFrame *jit_code_find(JitCode *code, uint64_t runtime_address, uint64_t time_ns);
