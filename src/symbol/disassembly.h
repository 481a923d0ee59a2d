// Machine code as text.
#pragma once

#include "symbol/module.h"

// The instruction at that address in Intel's syntax, with the name of any other function that it
// goes to. NULL if it cannot be read, or tare was built without a disassembler for this processor.
char *disassemble(Module *module, uint64_t elf_address, size_t *length);
