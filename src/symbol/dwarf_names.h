// The full names of functions in DWARF. gcc gives no linker name to a C++ function with internal
// linkage, so its name is put together from scopes and types, spelt as the demangler would.
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct DwarfNames DwarfNames;

DwarfNames *dwarf_names_new(void);
void dwarf_names_free(DwarfNames *names);

// Of a subprogram or an inlined subroutine, or NULL. `is_composed` says that the name was put
// together, and so may be spelt otherwise than the function's symbol.
char *dwarf_names_function(DwarfNames *names, Dwarf_Die *function, bool *is_composed);
