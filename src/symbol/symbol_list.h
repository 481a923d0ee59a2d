// Every symbol that a program defines, and its bytes: for finding a known function in it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t elf_address, size;
    const char *name; // as the linker has it
    bool is_function;
} NamedSymbol;

typedef struct SymbolList SymbolList;

// NULL unless it is an ELF file.
SymbolList *symbol_list_open(const char *path);
void symbol_list_free(SymbolList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolList, symbol_list_free)

// Of NamedSymbol, by address. A stripped program has none.
const GArray *symbol_list_all(SymbolList *list);
// Or NULL.
const NamedSymbol *symbol_list_find(SymbolList *list, const char *name);
// Its `size` bytes, or NULL if the file does not hold them.
const uint8_t *symbol_list_bytes(SymbolList *list, const NamedSymbol *symbol);
// Whether the text is in the name of anything that it defines or imports.
bool symbol_list_has_part(SymbolList *list, const char *text);
// Whether it is among its constants.
bool symbol_list_mentions(SymbolList *list, const char *text);
