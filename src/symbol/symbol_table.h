// Which function holds an address, as far as a binary tells without DWARF: by its symbols, its PLT
// and the starts of functions in its unwind index.
#pragma once

#include "symbol/elf_file.h"
#include "symbol/range_map.h"

typedef struct SymbolTable SymbolTable;

// `debug` may be NULL. Names are interned in `strings`. All three are borrowed.
SymbolTable *symbol_table_new(Elf *binary, Elf *debug, GStringChunk *strings);
void symbol_table_free(SymbolTable *table);

// The demangled name, or NULL. Of aliases, the one that a programmer would call. Narrows `same` to
// the addresses around that give the same answer.
const char *symbol_table_name(SymbolTable *table, uint64_t elf_address, AddressRange *same);
// For an address without a name: the first address of its function, or 0. Narrows `same` likewise.
uint64_t symbol_table_function_start(SymbolTable *table, uint64_t elf_address, AddressRange *same);
// Whether it has symbols beyond those that are exported.
bool symbol_table_is_complete(const SymbolTable *table);
