// The functions of the running kernel, for a recording that was made on it.
#pragma once

#include "symbol/build_id.h"

// perf's name for the kernel, and the symbol from which addresses in it count.
#define KERNEL_MODULE "[kernel.kallsyms]"
#define KERNEL_FIRST_SYMBOL "_text"

typedef struct KernelSymbols KernelSymbols;

// NULL if another build is running, or if this user may not see its addresses.
KernelSymbols *kernel_symbols_read(const BuildId *id);
// From text in the form of /proc/kallsyms. NULL if its addresses are hidden.
KernelSymbols *kernel_symbols_new_take(char *text);
void kernel_symbols_free(KernelSymbols *symbols);

// The symbol at an offset from the first, or NULL.
const char *kernel_symbols_find(const KernelSymbols *symbols, uint64_t offset);
