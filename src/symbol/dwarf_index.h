// Functions, inlined calls and source lines by address. A compilation unit is read when an address
// first falls in it, and a function's inlined calls likewise.
#pragma once

#include "symbol/module.h"
#include "symbol/symbol_table.h"

typedef struct DwarfIndex DwarfIndex;

// NULL if the file has no DWARF. Functions take their names from `symbols` where those are the
// better known. Strings are interned in `strings`. All three are borrowed.
DwarfIndex *dwarf_index_new(Elf *elf, SymbolTable *symbols, GStringChunk *strings);
void dwarf_index_free(DwarfIndex *index);

// Fills the empty array with at least one SourceFrame, outermost first; the first one's function
// may be NULL. Narrows `same` to the addresses around that give the same answer.
void dwarf_index_resolve(DwarfIndex *index, uint64_t elf_address, GArray *frames,
                         AddressRange *same);
