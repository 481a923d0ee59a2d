// An executable or shared library, and the functions and source lines at its addresses.
//
// An `elf_address` is a virtual address as the file states it, and as objdump and addr2line use
// it: the runtime address minus the load bias. Everything is read on first use.
#pragma once

#include "base/diagnostics.h"
#include "symbol/build_id.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *function;      // demangled; never NULL
    const char *function_file; // where it is defined, or NULL
    uint32_t function_line;    // or 0
    const char *file;          // of the address, or of the call that was inlined here; or NULL
    uint32_t line;             // or 0
} SourceFrame;

typedef struct {
    const SourceFrame *frames; // the function, then what was inlined into it, innermost last
    size_t count;              // at least 1
    uint64_t start, end;       // all ELF addresses in [start, end) have this same answer
} SourceChain;

typedef struct Module Module;
typedef struct UnwindTable UnwindTable;

// Owns modules, and opens each once. Its strings are interned: equal ones have equal pointers.
typedef struct ModuleSet ModuleSet;

// `root` is the tree in which the user builds: a binary there without debug information is worth a
// diagnostic, one of the system is not. Both arguments may be NULL.
ModuleSet *module_set_new(const char *root, Diagnostics *diagnostics);
void module_set_free(ModuleSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModuleSet, module_set_free)

// Never NULL. If the file is missing, or `build_id` (which may be NULL) is not the file's, the
// whole module is one function named like "[libfoo.so]". "[vdso]" and KERNEL_MODULE are the
// running kernel's.
Module *module_set_open(ModuleSet *set, const char *path, const BuildId *build_id);

// A module that is one function, whatever is at `path` now.
Module *module_set_open_unnamed(ModuleSet *set, const char *path);

// Before any address is resolved: if it belongs to the system, spares the tens of milliseconds that
// its debug information, or the kernel's symbols, take to read.
void module_skip_details(Module *module);

// As it was opened.
const char *module_path(const Module *module);
// The ELF address at which a byte of the file is loaded; the offset itself if there is none.
uint64_t module_address_of_offset(Module *module, uint64_t file_offset);
// The ELF address just past all that it loads; UINT64_MAX if the file cannot be read.
uint64_t module_end_address(Module *module);

// The bytes of the file from that address to the end of its segment, or NULL.
const void *module_code(Module *module, uint64_t elf_address, size_t *size);

// A PLT stub is "name@plt", and a function without a symbol "libfoo.so+0x1a40", after its first
// address. For a return address, ask about the byte before it. The frames last until the next
// call, and their strings as long as the set. Nearby addresses in a row are cheapest.
SourceChain module_resolve(Module *module, uint64_t elf_address);

// Whether it holds CPython's interpreter, the function of this name.
#define PYTHON_INTERPRETER "_PyEval_EvalFrameDefault"
bool module_is_python(Module *module);
// Whether an address was resolved in one of version 3.12 or later.
bool module_set_has_recent_python(const ModuleSet *set);
// How to leave its frames; NULL if the file could not be read.
UnwindTable *module_unwind_table(Module *module);
